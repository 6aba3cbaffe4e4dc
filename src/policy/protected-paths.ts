/** Paths that run code later or set policy, wherever they are in the workspace. A folder covers all below it. */
export const PROTECTED_PATHS = [
  '.git/hooks',
  '.git/config',
  '.git/config.worktree',
  '.git/commondir',
  '.git/modules',
  '.git/worktrees',
  '.husky',
  '.envrc',
  '.vscode/tasks.json',
  '.vscode/settings.json',
  '.mcp.json',
  'quiver.json',
  'odek.json',
];

/** `path` is relative to the workspace. Letter case is ignored, as some file systems ignore it. */
export function isProtected(path: string): boolean {
  const padded = `/${path.toLowerCase()}/`;
  // A file named .git points git at another folder, hooks and all.
  return padded.endsWith('/.git/') || PROTECTED_PATHS.some((entry) => padded.includes(`/${entry}/`));
}

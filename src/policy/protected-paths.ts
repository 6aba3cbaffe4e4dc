import { isInside } from '../core/workspace.ts';

/** Outside git's own folder: what runs code later or sets policy. A folder covers all below it. */
const PROJECT_PATHS = [
  '.husky',
  '.envrc',
  '.vscode/tasks.json',
  '.vscode/settings.json',
  '.mcp.json',
  'quiver.json',
  'odek.json',
];

/** Of a repository, a submodule or a worktree. Letter case is ignored, as some file systems ignore it. */
const GIT_PATH =
  /\/\.git\/(?:(?:modules|worktrees)\/(?:(?!refs\/|logs\/)[^/]+\/)+)?(?:hooks(?:\/|$)|(?:config|config\.worktree|commondir)$)/i;
const PROJECT_PATH = new RegExp(`/(?:${PROJECT_PATHS.join('|').replaceAll('.', '\\.')})(?:/|$)`, 'i');

/** The protected paths, from the top of the workspace, that the sandbox makes read-only. `.git` is only held in place. */
export const READ_ONLY_PATHS = ['.git', '.git/hooks', '.git/config', 'quiver.json', 'odek.json'];

/** `.git` itself counts, because a file or link of that name points git at another folder, hooks and all. */
export function isGitControl(path: string): boolean {
  return /\/\.git$/i.test(path) || GIT_PATH.test(path);
}

/** The one list for the file tools and the sandbox. What the workspace itself lies in does not count. */
export function isProtected(path: string, workspace: string): boolean {
  const below = isInside(workspace, path) ? path.slice(workspace.length) : path;
  return isGitControl(below) || PROJECT_PATH.test(below);
}

const PLAIN_GIT_KEYS: Record<string, RegExp> = {
  core: /^(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks|precomposeunicode|autocrlf)$/i,
  extensions: /^(objectformat|refstorage)$/i,
  remote: /^(url|fetch|tagopt|promisor|partialclonefilter)$/i,
  branch: /^(remote|merge)$/i,
  user: /^(name|email)$/i,
  commit: /^gpgsign$/i,
  pull: /^(rebase|ff)$/i,
  push: /^(default|autosetupremote)$/i,
  init: /^defaultbranch$/i,
};

/** Whether a git config holds only what `git init`, `git clone` and an identity put there, none of which runs code. */
export function isPlainGitConfig(text: string): boolean {
  let keys: RegExp | undefined;
  return text.split('\n').every((line) => {
    const section = /^\[([a-z]+)(?: "[^"\\]*")?\]$/.exec(line)?.[1];
    if (section) keys = Object.hasOwn(PLAIN_GIT_KEYS, section) ? PLAIN_GIT_KEYS[section] : undefined;
    if (section || line === '') return true;
    const key = /^\t(\w+) = [^\\\r]*$/.exec(line)?.[1];
    return key !== undefined && keys?.test(key) === true && !line.includes('::');
  });
}

/** A program that walks a tree opens its paths by name, so a command could lead it astray by swapping a folder for a link. */
import { execFile } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { isInside, type Workspace } from '../../core/workspace.ts';
import { findProgram } from '../programs.ts';
import { bubblewrap } from './bubblewrap.ts';

const PROBE_TIMEOUT_MS = 10_000;
const LIBRARIES = ['/usr/lib', '/usr/lib64', '/lib', '/lib64', '/nix/store', '/gnu/store'];
/** Without a namespace of users, root can go on reading other people's files. */
const MODES = [[], ['--unshare-user']];

const modes = new Map<string, Promise<string[] | undefined>>();

async function workingMode(program: string): Promise<string[] | undefined> {
  for (const mode of MODES) {
    const args = [...mode, '--ro-bind', '/', '/', '/bin/sh', '-c', ':'];
    if (await promisify(execFile)(program, args, { timeout: PROBE_TIMEOUT_MS }).catch(() => false)) return mode;
  }
  return undefined;
}

/** What the folders above `top` say about which files are ignored. */
function ignoreRulesAbove(top: string): string[] {
  const folder = dirname(top);
  if (folder === top) return [];
  const git = join(folder, '.git');
  const shown = (path: string): string[] => ['--ro-bind-try', path, path];
  const isFolder = statSync(git, { throwIfNoEntry: false })?.isDirectory();
  return [
    ...ignoreRulesAbove(folder),
    ...shown(join(folder, '.gitignore')),
    ...(isFolder ? ['--dir', git, ...shown(join(git, 'info/exclude'))] : shown(git)),
  ];
}

/**
 * `command` as it is started in `folder` with nothing to see but the workspace, or `folder` if that lies outside it.
 * Unchanged where bubblewrap does not work.
 */
export async function confineWalker(
  command: { program: string; args: string[] },
  folder: string,
  { root, hidden }: Workspace,
): Promise<{ program: string; args: string[] }> {
  const program = process.platform === 'linux' ? findProgram(bubblewrap.program, root) : undefined;
  if (!program) return command;
  if (!modes.has(program)) modes.set(program, workingMode(program));
  const mode = await modes.get(program);
  if (!mode) return command;
  const top = isInside(root, folder) ? root : folder;
  const masks = hidden
    .filter((path) => isInside(top, path) && existsSync(path))
    .filter((path, _, all) => !all.some((other) => other !== path && isInside(other, path)))
    .flatMap((path) => (statSync(path).isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path]));
  return {
    program,
    args: [
      ...mode,
      '--die-with-parent',
      ...[...LIBRARIES, command.program].flatMap((path) => ['--ro-bind-try', path, path]),
      ...ignoreRulesAbove(top),
      ...['--ro-bind', top, top, ...masks, '--chdir', folder, '--', command.program, ...command.args],
    ],
  };
}

import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { isInside, type Workspace } from '../../core/workspace.ts';
import { existing } from '../programs.ts';
import { CERTIFICATE_VARIABLES } from './environment.ts';
import { toolchainPaths } from './toolchains.ts';

const SYSTEM_FOLDERS =
  process.platform === 'darwin'
    ? [
        '/usr',
        '/bin',
        '/sbin',
        '/System',
        '/Library',
        '/opt/homebrew',
        '/private/etc',
        '/private/var/select',
        '/private/var/db/timezone',
        '/Applications/Xcode.app',
        '/nix/store',
      ]
    : ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/nix/store', '/gnu/store'];

/** Folders too wide to show just because the PATH names them. */
const NEVER_SHOWN = ['/tmp', '/var/tmp', '/run', '/var/run', '/proc', '/dev'];

/** All that a sandboxed command sees of this machine, besides its own temporary folder and cache. */
export interface View {
  workspace: string;
  home: string;
  readable: string[];
  /** Inside the workspace or a readable folder, yet not to be seen. */
  masked: string[];
}

/** Root can read its own files even with no capabilities, so for root what others cannot read is masked. */
function rootOnly(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink()) return [];
    if (((lstatSync(path, { throwIfNoEntry: false })?.mode ?? 0o4) & 0o4) === 0) return [path];
    return entry.isDirectory() ? rootOnly(path) : [];
  });
}

export function viewOf({ root, hidden }: Workspace): View {
  const home = existing(homedir()) ?? homedir();
  const system = SYSTEM_FOLDERS.filter((folder) => existsSync(folder));
  const certificates = CERTIFICATE_VARIABLES.flatMap((name) => process.env[name] || []).filter((path) =>
    existsSync(path),
  );
  const extra = [...toolchainPaths(home, [root, ...system]), ...certificates].filter((path) => {
    const real = existing(path) ?? path;
    const tooWide = [home, root, ...NEVER_SHOWN].some((folder) => isInside(real, folder));
    return !tooWide && ![root, ...system, ...hidden].some((folder) => isInside(folder, path) || isInside(folder, real));
  });
  const outermost = extra.filter((path) => !extra.some((other) => other !== path && isInside(other, path)));
  const readable = [...new Set([...system, ...outermost])];
  const secret = [...hidden, ...(process.getuid?.() === 0 ? rootOnly(existing('/etc') ?? '/etc') : [])];
  const masked = secret.filter(
    (path) =>
      [root, ...readable].some((folder) => isInside(folder, path)) &&
      !secret.some((other) => other !== path && isInside(other, path)),
  );
  return { workspace: root, home, readable, masked };
}

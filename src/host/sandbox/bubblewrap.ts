import { lstatSync, readlinkSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { FIRST_PINNED } from '../../core/sandbox.ts';
import { isInside } from '../../core/workspace.ts';
import { existing } from '../programs.ts';
import type { Backend, Confinement } from './backend.ts';

const INSIDE = { temp: '/tmp', cache: '/var/cache/quiver', settings: '/var/lib/quiver' };

/** With no capabilities, not even root can remount what is read-only. */
const ISOLATION = ['--unshare-all', '--unshare-user', '--cap-drop', 'ALL'];

const lstat = (path: string) => lstatSync(path, { throwIfNoEntry: false });

interface Mount {
  at: string;
  args: string[];
}

const bind = (option: string, at: string, source = at): Mount => ({ at, args: [option, source, at] });
const empty = (at: string): Mount => ({ at, args: ['--tmpfs', at] });

function readable(path: string): Mount {
  const isTopLink = path.lastIndexOf('/') === 0 && lstat(path)?.isSymbolicLink();
  return isTopLink ? bind('--symlink', path, readlinkSync(path)) : bind('--ro-bind-try', path);
}

/**
 * The folders directly in /tmp that lead to something shown. Each gets a mount of its own, because the private /tmp
 * lasts between commands, and one command must not be able to lay a link where the next one's mounts will go.
 */
function tempBranches(paths: string[], ownTemp: string): string[] {
  const branches = [...new Set(paths.flatMap((path) => /^\/tmp\/[^/]+/.exec(path)?.[0] ?? []))];
  for (const branch of branches) {
    const place = join(ownTemp, basename(branch));
    if (lstat(place)?.isSymbolicLink()) rmSync(place);
  }
  return branches.filter((branch) => !paths.includes(branch));
}

function argumentsFor(confinement: Confinement): string[] {
  const { workspace, home, readable: shown, masked, own, network, readOnly, byDescriptor } = confinement;
  const resolver = network
    ? [existing('/etc/resolv.conf') ?? []].flat().filter((path) => !path.startsWith('/etc/'))
    : [];
  const blankHome = isInside(workspace, home) || ['/', '/tmp'].includes(home) ? [] : [home];
  const blank = [...tempBranches([workspace, home, ...shown], own.temp), ...blankHome];
  const maskedFolders = masked.filter((path) => lstat(path)?.isDirectory());
  const isRepository = (path: string): boolean => basename(path) === '.git' && lstat(path)?.isDirectory() === true;
  const mounts = [
    { at: '/proc', args: ['--proc', '/proc'] },
    { at: '/dev', args: ['--dev', '/dev'] },
    bind('--bind', INSIDE.temp, own.temp),
    bind('--bind', '/var/tmp', own.temp),
    bind('--bind', INSIDE.cache, own.cache),
    bind('--ro-bind', INSIDE.settings, own.settings),
    ...[...blank, ...maskedFolders].map(empty),
    ...[...shown, ...resolver].map(readable),
    bind('--bind', workspace),
    ...readOnly.map((path, index) => {
      const option = isRepository(path) ? '--bind' : '--ro-bind';
      return byDescriptor ? bind(`${option}-fd`, path, String(FIRST_PINNED + index)) : bind(option, path);
    }),
    ...masked.filter((path) => lstat(path)?.isFile()).map((path) => bind('--ro-bind', path, '/dev/null')),
  ];
  return [
    ...ISOLATION,
    ...(network ? ['--share-net'] : []),
    // A folder is mounted before what lies in it.
    ...mounts.toSorted((a, b) => a.at.length - b.at.length).flatMap((mount) => mount.args),
    // A write that would vanish with the sandbox fails instead, so that nobody takes it for done.
    ...[...blank, ...maskedFolders, '/'].flatMap((path) => ['--remount-ro', path]),
    ...['--chdir', workspace, '--'],
  ];
}

export const bubblewrap: Backend = {
  program: 'bwrap',
  advice:
    'Install the bubblewrap package (apt, dnf, pacman or apk). It needs unprivileged user namespaces, which a container or an AppArmor rule may forbid.',
  probe: [...ISOLATION, '--ro-bind', '/', '/', '--proc', '/proc', '--dev', '/dev', '/bin/sh', '-c', ':'],
  descriptorOption: '--ro-bind-fd',
  placesInside: () => INSIDE,
  argumentsFor,
};

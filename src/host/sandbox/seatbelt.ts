import { statSync } from 'node:fs';
import { basename } from 'node:path';
import type { Backend, Confinement } from './backend.ts';

const BASE = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.system.notification_center"))
(allow file-read* (literal "/" "/dev/random" "/dev/urandom" "/dev/dtracehelper"))
(allow file-read* file-write-data (literal "/dev/null" "/dev/zero" "/dev/stdout" "/dev/stderr") (subpath "/dev/fd"))`;

const NETWORK = `(allow system-socket)
(allow network-bind network-inbound (local ip))
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.SystemConfiguration.configd" "com.apple.SystemConfiguration.DNSConfiguration"))`;

/** Paths go in as parameters, so no file name is ever read as part of the profile. The last rule that matches wins. */
function argumentsFor({ workspace, readable, masked, own, network, readOnly }: Confinement): string[] {
  const paths: string[] = [];
  const rule = (action: string, filter: string, list: string[]): string[] =>
    list.map((path) => `(${action} (${filter} (param "P${paths.push(path) - 1}")))`);
  const repositories = readOnly.filter((path) => basename(path) === '.git' && statSync(path).isDirectory());
  const profile = [
    BASE,
    ...(network ? [NETWORK] : []),
    ...rule('allow file-read*', 'subpath', readable),
    ...rule('allow file-read* file-write*', 'subpath', [workspace]),
    ...rule('deny file-read* file-write*', 'subpath', masked),
    ...rule('allow file-read*', 'subpath', [own.settings]),
    ...rule('allow file-read* file-write*', 'subpath', [own.temp, own.cache]),
    ...rule('deny file-write-unlink', 'literal', repositories),
    ...rule(
      'deny file-write*',
      'subpath',
      readOnly.filter((path) => !repositories.includes(path)),
    ),
  ];
  return ['-p', profile.join('\n'), ...paths.map((path, index) => `-DP${index}=${path}`), '--'];
}

export const seatbelt: Backend = {
  program: 'sandbox-exec',
  advice: 'It comes with macOS in /usr/bin, and does not work inside another sandbox.',
  probe: ['-p', `${BASE}\n(allow file-read*)`, '/usr/bin/true'],
  placesInside: (own) => own,
  argumentsFor,
};

/** Turns the flags of `quiver account` into what the page would send. */
import type * as z from 'zod';
import { UsageError } from '../../../core/errors.ts';
import { FOLDER_ROLES } from '../../../tools/accounts/input.ts';
import { PORTS } from '../../../tools/accounts/presets.ts';
import type { Options } from '../flags.ts';

const FLAG_OF: Record<string, string> = { caldavUrl: 'caldav', carddavUrl: 'carddav', folders: 'folder' };

/** A failure names the flag, and never the value. */
export function parsed<Value>(schema: z.ZodType<Value>, value: unknown, what = ''): Value {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const [key = '', part] = issue?.path.map(String) ?? [];
  const flag = `--${FLAG_OF[key] ?? key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  const inPart = part && !/^\d+$/.test(part) ? `The ${part} of ${flag}` : flag;
  throw new UsageError(`${what || (key === 'address' ? 'The address' : inPart)} ${issue?.message}.`);
}

/** `host` or `host:port`. TLS is assumed where no port or the usual one for it is given, and otherwise STARTTLS. */
export function serverOf(protocol: 'imap' | 'smtp', text: string | undefined, named?: string): unknown {
  if (text === undefined) {
    if (named) throw new UsageError(`--${protocol}-security needs --${protocol}.`);
    return undefined;
  }
  const [, host = text, port] = /^\[(.+)\](?::(\d+))?$/.exec(text) ?? /^([^:]+):(\d+)$/.exec(text) ?? [];
  const ports = PORTS[protocol];
  const security = named ?? (!port || Number(port) === ports.tls ? 'tls' : 'starttls');
  return { host, security, port: Number(port ?? (security === 'tls' ? ports.tls : ports.starttls)) };
}

/** An empty name takes a role's setting away. */
export function foldersOf(entries: string[] = [], before: Record<string, string> = {}): Record<string, string> {
  const given = entries.map((entry) => {
    const [, role = '', name = ''] = /^(\w+)=(.*)$/.exec(entry) ?? [];
    if (FOLDER_ROLES.some((it) => it === role)) return [role, name] as const;
    throw new UsageError(`--folder takes ROLE=NAME, where ROLE is one of ${FOLDER_ROLES.join(', ')}.`);
  });
  return Object.fromEntries([...new Map([...Object.entries(before), ...given])].filter(([, name]) => name));
}

export const settingsOf = ({ name, displayName, filesSent }: Options): object => ({ name, displayName, filesSent });

export const accountOf = (address: string | undefined, options: Options): Record<string, unknown> => ({
  ...settingsOf(options),
  address,
  login: options.login,
  provider: options.provider,
  only: options.only?.split(/[\s,]+/),
  imap: serverOf('imap', options.imap, options.imapSecurity),
  smtp: serverOf('smtp', options.smtp, options.smtpSecurity),
  caldavUrl: options.caldav,
  carddavUrl: options.carddav,
  folders: foldersOf(options.folder),
});

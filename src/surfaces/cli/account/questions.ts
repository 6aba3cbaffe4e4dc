import { log, multiselect, password, select, text } from '@clack/prompts';
import type * as z from 'zod';
import { NewAccount, Secret, Server } from '../../../tools/accounts/input.ts';
import { offeredBy, PRESETS, type Preset, presetFor, SERVICES, type Service } from '../../../tools/accounts/presets.ts';
import type { Options } from '../flags.ts';
import { answered } from '../setup-questions.ts';
import type { Tty } from '../terminal/tty.ts';
import { serverOf } from './flags.ts';

function problemWith(schema: z.ZodType, value: unknown): string | undefined {
  const issue = schema.safeParse(value).error?.issues[0];
  return issue && `It ${issue.message}.`;
}

async function ask(message: string, schema: z.ZodType, tty: Tty, initialValue?: string): Promise<string> {
  const validate = (typed = '') => problemWith(schema, typed);
  return ((await answered<string | undefined>(text({ message, initialValue, validate, ...tty }))) ?? '').trim();
}

export async function askSecret(message: string, tty: Tty, optional = false): Promise<string> {
  const validate = (typed = '') => (optional && !typed ? undefined : problemWith(Secret, typed));
  return (await answered<string | undefined>(password({ message, validate, ...tty }))) ?? '';
}

async function askServer(protocol: 'imap' | 'smtp', tty: Tty): Promise<[string, string]> {
  const validate = (typed = '') => problemWith(Server, serverOf(protocol, typed.trim()));
  const message = `${protocol.toUpperCase()} server, as host or host:port`;
  const place = (await answered<string>(text({ message, validate, ...tty }))).trim();
  const options = [
    { value: 'tls', label: 'TLS' },
    { value: 'starttls', label: 'STARTTLS' },
    { value: 'none', label: 'None', hint: 'only on this machine or a private network' },
  ];
  const initialValue = Server.parse(serverOf(protocol, place)).security;
  return [place, await answered<string>(select<string>({ message: 'Its security', options, initialValue, ...tty }))];
}

async function askServers(address: string, services: Service[], tty: Tty): Promise<Options> {
  const { login, caldavUrl, carddavUrl } = NewAccount.shape;
  const options: Options = {};
  if (services.includes('mail')) {
    [options.imap, options.imapSecurity] = await askServer('imap', tty);
    [options.smtp, options.smtpSecurity] = await askServer('smtp', tty);
  }
  if (services.includes('calendar')) options.caldav = await ask('CalDAV address', caldavUrl, tty);
  if (services.includes('contacts')) options.carddav = await ask('CardDAV address', carddavUrl, tty, options.caldav);
  return { ...options, login: await ask('User name', login, tty, address) };
}

async function askClientId({ oauth, passwordHint }: Preset, tty: Tty): Promise<string | undefined> {
  if (!oauth) return undefined;
  const options = [
    { value: false, label: 'With an app password', hint: 'mail only' },
    { value: true, label: `With ${oauth.name}`, hint: 'needs an OAuth2 client of your own' },
  ];
  if (passwordHint && !(await answered<boolean>(select({ message: 'How shall it sign in?', options, ...tty }))))
    return undefined;
  log.info(oauth.hint, tty);
  return ask('Client id', Secret, tty);
}

/** Asks for what the flags leave open, and gives the answers as flags. */
export async function askAccount(typed: string | undefined, given: Options, tty: Tty): Promise<[string, Options]> {
  const address = typed ?? (await ask('Mail address, or user name', NewAccount.shape.address, tty));
  if (given.imap || given.smtp || given.caldav || given.carddav) return [address, given];
  const options = [{ value: '', label: 'Another' }, ...PRESETS.map(({ id, name }) => ({ value: id, label: name }))];
  const initialValue = presetFor(address)?.id ?? '';
  const provider =
    given.provider ?? (await answered<string>(select({ message: 'Which provider?', options, initialValue, ...tty })));
  const preset = PRESETS.find(({ id }) => id === provider);
  if (provider && !preset) return [address, given];
  const clientId = given.clientId ?? (preset && (await askClientId(preset, tty)));
  const offered = preset ? offeredBy(preset, clientId !== undefined) : [...SERVICES];
  const choice = {
    message: 'What shall it be used for? Space ticks.',
    options: offered.map((value) => ({ value })),
    initialValues: preset ? offered : offered.slice(0, 1),
  };
  const services =
    offered.length === 1 || given.only
      ? offered.filter((service) => given.only?.includes(service) ?? true)
      : await answered<Service[]>(multiselect({ ...choice, ...tty }));
  const servers = preset ? { provider } : await askServers(address, services, tty);
  const displayName =
    given.displayName ??
    (services.includes('mail')
      ? await ask('Your name, for mail that you send', NewAccount.shape.displayName, tty)
      : '');
  return [address, { only: services.join(), ...servers, ...given, clientId, displayName }];
}

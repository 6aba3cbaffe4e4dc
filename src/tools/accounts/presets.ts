/** What is known of the big providers. The web app bundles this file. */
import type { Server } from './account.ts';

export const SERVICES = ['mail', 'calendar', 'contacts'] as const;
export type Service = (typeof SERVICES)[number];

export interface Servers {
  imap?: Server;
  smtp?: Server;
  caldavUrl?: string;
  carddavUrl?: string;
}

export interface Preset extends Servers {
  id: string;
  name: string;
  /** A final `*` stands for any country's ending. */
  domains: string[];
  imap: Server;
  smtp: Server;
  filesSent?: true;
  /** Which password to give. Absent where the provider takes none. */
  passwordHint?: string;
  /** With it, the provider's calendars and contacts take no password. */
  oauth?: {
    name: string;
    authorizeUrl: string;
    tokenUrl: string;
    scopes: Partial<Record<Service, string>>;
    /** How to get a client id. */
    hint: string;
  };
}

const tls = (host: string, port: number): Server => ({ host, port, security: 'tls' });
const starttls = (host: string): Server => ({ host, port: 587, security: 'starttls' });

const MICROSOFT = {
  imap: tls('outlook.office365.com', 993),
  filesSent: true,
  oauth: {
    name: 'Microsoft',
    authorizeUrl: 'https://login.microsoftonline.com/common/oauth2/v2.0/authorize',
    tokenUrl: 'https://login.microsoftonline.com/common/oauth2/v2.0/token',
    scopes: {
      mail: 'offline_access https://outlook.office.com/IMAP.AccessAsUser.All https://outlook.office.com/SMTP.Send',
    },
    hint: 'Microsoft takes no passwords. Register an app at entra.microsoft.com, for any organisation and personal accounts.',
  },
} as const;

export const PRESETS: Preset[] = [
  {
    id: 'gmail',
    name: 'Gmail',
    domains: ['gmail.com', 'googlemail.com'],
    imap: tls('imap.gmail.com', 993),
    smtp: tls('smtp.gmail.com', 465),
    caldavUrl: 'https://apidata.googleusercontent.com/caldav/v2/',
    carddavUrl: 'https://www.googleapis.com/.well-known/carddav',
    filesSent: true,
    passwordHint: 'Use an app password from myaccount.google.com/apppasswords. It reaches mail only.',
    oauth: {
      name: 'Google',
      authorizeUrl: 'https://accounts.google.com/o/oauth2/v2/auth?access_type=offline&prompt=consent',
      tokenUrl: 'https://oauth2.googleapis.com/token',
      scopes: {
        mail: 'https://mail.google.com/',
        calendar: 'https://www.googleapis.com/auth/calendar',
        contacts: 'https://www.googleapis.com/auth/carddav',
      },
      hint: 'Make an OAuth client at console.cloud.google.com and enable the CalDAV and CardDAV APIs. Publish the app, or each sign-in ends after a week.',
    },
  },
  {
    id: 'outlook',
    name: 'Outlook.com',
    domains: ['outlook.*', 'hotmail.*', 'live.*', 'msn.com'],
    smtp: starttls('smtp-mail.outlook.com'),
    ...MICROSOFT,
  },
  { id: 'microsoft365', name: 'Microsoft 365', domains: [], smtp: starttls('smtp.office365.com'), ...MICROSOFT },
  {
    id: 'icloud',
    name: 'iCloud',
    domains: ['icloud.com', 'me.com', 'mac.com'],
    imap: tls('imap.mail.me.com', 993),
    smtp: starttls('smtp.mail.me.com'),
    caldavUrl: 'https://caldav.icloud.com/',
    carddavUrl: 'https://contacts.icloud.com/',
    passwordHint: 'Use an app-specific password from account.apple.com, under Sign-In and Security.',
  },
  {
    id: 'fastmail',
    name: 'Fastmail',
    domains: ['fastmail.com', 'fastmail.fm'],
    imap: tls('imap.fastmail.com', 993),
    smtp: tls('smtp.fastmail.com', 465),
    caldavUrl: 'https://caldav.fastmail.com/dav/',
    carddavUrl: 'https://carddav.fastmail.com/dav/',
    passwordHint: "Use an app password from Fastmail's settings, under Privacy & Security.",
  },
  {
    id: 'yahoo',
    name: 'Yahoo',
    domains: [
      ...['com', 'co.uk', 'ca', 'com.au', 'com.br', 'co.in', 'de', 'es', 'fr', 'it'].map((end) => `yahoo.${end}`),
      ...['ymail.com', 'rocketmail.com'],
    ],
    imap: tls('imap.mail.yahoo.com', 993),
    smtp: tls('smtp.mail.yahoo.com', 465),
    caldavUrl: 'https://caldav.calendar.yahoo.com/',
    carddavUrl: 'https://carddav.address.yahoo.com/',
    passwordHint: "Use an app password from Yahoo's Account Security page.",
  },
  {
    id: 'mailbox',
    name: 'mailbox.org',
    domains: ['mailbox.org'],
    imap: tls('imap.mailbox.org', 993),
    smtp: tls('smtp.mailbox.org', 465),
    caldavUrl: 'https://dav.mailbox.org/',
    carddavUrl: 'https://dav.mailbox.org/',
    passwordHint: 'With two-factor authentication, use an app password.',
  },
  {
    id: 'posteo',
    name: 'Posteo',
    domains: ['posteo.*'],
    imap: tls('posteo.de', 993),
    smtp: tls('posteo.de', 465),
    caldavUrl: 'https://posteo.de:8443/',
    carddavUrl: 'https://posteo.de:8843/',
    passwordHint: 'Use your Posteo password, or an app password.',
  },
  {
    id: 'yandex',
    name: 'Yandex',
    domains: ['yandex.com', 'yandex.ru', 'ya.ru'],
    imap: tls('imap.yandex.com', 993),
    smtp: tls('smtp.yandex.com', 465),
    passwordHint: "Turn on IMAP in the mail's settings, and use an app password.",
  },
];

export function presetFor(address: string): Preset | undefined {
  const domain = /@([^@]+)$/.exec(address.trim().toLowerCase())?.[1] ?? '';
  const anyCountry = domain.replace(/\.(com|net|(com?\.)?[a-z]{2})$/, '.*');
  return PRESETS.find(({ domains }) => domains.includes(domain) || domains.includes(anyCountry));
}

export const presetServing = (smtp: Server | undefined): Preset | undefined =>
  PRESETS.find((preset) => preset.smtp.host === smtp?.host);

export function servicesOf({ imap, caldavUrl, carddavUrl }: Servers): Service[] {
  const has = { mail: imap, calendar: caldavUrl, contacts: carddavUrl };
  return SERVICES.filter((service) => has[service]);
}

/** Those that the preset's provider offers to this way of signing in. */
export const offeredBy = (preset: Preset, withOAuth: boolean): Service[] =>
  preset.oauth && !withOAuth ? ['mail'] : servicesOf(preset);

export const narrowed = ({ imap, smtp, caldavUrl, carddavUrl }: Servers, to: readonly Service[]): Servers => ({
  ...(to.includes('mail') && { imap, smtp }),
  ...(to.includes('calendar') && { caldavUrl }),
  ...(to.includes('contacts') && { carddavUrl }),
});

/** The usual port for each kind of security. */
export const PORTS = { imap: { tls: 993, starttls: 143, none: 143 }, smtp: { tls: 465, starttls: 587, none: 587 } };

/** What a user gives to add or change an account, from the page or the command line. */
import * as z from 'zod';
import { Server as Stored } from './account.ts';
import { PRESETS, SERVICES } from './presets.ts';

const line = (max: number) =>
  z
    .string()
    .trim()
    .max(max, { error: `must have at most ${max} characters` })
    .refine((text) => /^\P{Cc}*$/u.test(text), { error: 'must be one line' });
const filled = (max: number) => line(max).min(1, { error: 'must not be empty' });

export const Secret = z
  .string()
  .min(1, { error: 'must not be empty' })
  .max(1024, { error: 'must have at most 1,024 characters' })
  .refine((text) => /^\P{Cc}*$/u.test(text), { error: 'must be one line' });

const port = { error: 'must be a number from 1 to 65535' };
export const Server = z.strictObject({
  host: filled(253)
    .toLowerCase()
    .refine((text) => /^([\p{L}\d_.-]+|[\da-f.]*:[\da-f.]*:[\da-f:.]*)$/u.test(text), {
      error: 'must be a host, such as mail.example.org',
    }),
  port: z.int(port).min(1, port).max(65535, port),
  security: z.enum(Stored.shape.security.options, { error: 'must be tls, starttls or none' }),
});

const WebAddress = filled(2000).refine(
  (text) => /^https?:\/\/[^/@]+(\/|$)/i.test(text) && URL.canParse(text),
  'must start with https:// and hold no user name or password',
);

export const FOLDER_ROLES = ['sent', 'drafts', 'trash', 'archive', 'junk'] as const;

export const Settings = z
  .strictObject({
    name: filled(320).describe('What you call it, such as "work". Default: the address.'),
    displayName: line(200).describe("The sender's name in outgoing mail."),
    filesSent: z.boolean().describe('The provider itself puts a copy of what is sent in Sent.'),
    folders: z.partialRecord(z.enum(FOLDER_ROLES), filled(500)).describe('For folders that are not recognised.'),
  })
  .partial();
export type Settings = z.infer<typeof Settings>;

const providers = PRESETS.map(({ id }) => id);

export const NewAccount = Settings.extend({
  address: filled(320),
  login: filled(320).optional().describe('Default: the address.'),
  provider: z
    .enum(providers, { error: `must be one of ${providers.join(', ')}` })
    .optional()
    .describe("Default: by the address's domain. Its servers are used where none is given."),
  only: z
    .array(z.enum(SERVICES, { error: 'must be mail, calendar or contacts' }))
    .min(1)
    .max(10)
    .optional(),
  imap: Server.optional(),
  smtp: Server.optional(),
  caldavUrl: WebAddress.optional(),
  carddavUrl: WebAddress.optional(),
});
export type NewAccount = z.infer<typeof NewAccount>;

export const OAuthClient = z.strictObject({
  clientId: filled(500),
  clientSecret: Secret.optional(),
  authorizeUrl: WebAddress.optional().describe("Default, as for the next two: the provider's."),
  tokenUrl: WebAddress.optional(),
  scope: filled(2000).optional(),
});
export type OAuthClient = z.infer<typeof OAuthClient>;

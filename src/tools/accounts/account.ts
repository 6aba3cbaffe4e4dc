import * as z from 'zod';
import type { Item, ItemKind } from '../../core/shelf.ts';

/** `tls` and `starttls` both insist on a certificate that verifies. */
export const Server = z.object({ host: z.string(), port: z.number(), security: z.enum(['tls', 'starttls', 'none']) });
export type Server = z.infer<typeof Server>;

const Auth = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('password'), sealed: z.string() }),
  z.object({
    kind: z.literal('oauth'),
    provider: z.string(),
    clientId: z.string(),
    tokenUrl: z.string(),
    /** JSON with the client's secret and the tokens. */
    sealed: z.string(),
  }),
]);

/** A user's account with a provider of mail, calendars or contacts. A stored format. */
const Account = z.object({
  /** What the user calls it, such as "work". */
  name: z.string(),
  /** Its mail address, or for an account without mail whatever it signs in with. */
  address: z.string(),
  /** The sender's name in outgoing mail. */
  displayName: z.string(),
  login: z.string(),
  auth: Auth,
  /** An admin entered its servers, so they may be private ones. */
  trusted: z.boolean(),
  mail: z
    .object({
      imap: Server,
      smtp: Server,
      /** The provider itself puts a copy of what is sent in Sent. */
      filesSent: z.boolean(),
      /** For a server that neither flags these folders nor gives them a known name. */
      folders: z.partialRecord(z.enum(['sent', 'drafts', 'trash', 'archive', 'junk']), z.string()),
    })
    .optional(),
  caldavUrl: z.string().optional(),
  carddavUrl: z.string().optional(),
  /** What the user must do before it works again, such as to sign in. */
  problem: z.string().optional(),
});
export type AccountState = z.infer<typeof Account>;
export type Account = Item<AccountState>;

export const ACCOUNT: ItemKind<AccountState> = {
  name: 'account',
  State: Account,
  title: ({ name }) => name,
  text: ({ name, address }) => `${name} ${address}`,
};

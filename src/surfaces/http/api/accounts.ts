import * as z from 'zod';
import { Server } from '../../../tools/accounts/account.ts';
import { NewAccount, OAuthClient, Secret, Settings } from '../../../tools/accounts/input.ts';
import type { Route, RouteTable } from './route.ts';

const Account = z
  .object({
    id: z.string(),
    revision: z.number(),
    name: z.string(),
    address: z.string(),
    displayName: z.string(),
    login: z.string(),
    oauthProvider: z.string().optional().describe('Absent for an account with a password.'),
    imap: Server.optional(),
    smtp: Server.optional(),
    filesSent: Settings.shape.filesSent,
    folders: Settings.shape.folders,
    caldavUrl: z.string().optional(),
    carddavUrl: z.string().optional(),
    problem: z.string().optional().describe('What you must do before it works again.'),
  })
  .meta({ id: 'ProviderAccount' });
export type Account = z.infer<typeof Account>;

const Check = z
  .object({ protocol: z.enum(['OAuth2', 'IMAP', 'SMTP', 'CalDAV', 'CardDAV']), ok: z.boolean(), detail: z.string() })
  .meta({ id: 'AccountCheck' });
export type Check = z.infer<typeof Check>;

const Outcome = z.object({
  checks: z.array(Check),
  account: Account.optional().describe('Absent where a check failed, and then nothing was stored.'),
});
export type Outcome = z.infer<typeof Outcome>;

const SignIn = z.object({ url: z.string().describe('Where to sign in. It leads back to `/?code=…&state=…`.') });

const own = { access: 'user', family: ['email', 'calendar', 'contacts'] } satisfies Partial<Route>;

export const providerRoutes = {
  'GET /api/accounts': {
    ...own,
    summary: 'List your accounts for mail, calendars and contacts, oldest first',
    response: z.object({
      accounts: z.array(Account),
      redirectUri: z.string().describe('The address to register with an OAuth2 provider.'),
    }),
  },
  'POST /api/accounts': {
    ...own,
    summary: 'Try an account with a password, and add it if it works',
    body: NewAccount.extend({ password: Secret }),
    response: Outcome,
  },
  'POST /api/accounts/oauth': {
    ...own,
    summary: 'Start adding an account with OAuth2',
    body: NewAccount.extend({ oauth: OAuthClient }),
    response: SignIn,
  },
  'POST /api/accounts/oauth/finish': {
    ...own,
    summary: 'Finish an OAuth2 sign-in, and store it if it works',
    body: z.strictObject({ code: z.string().max(10_000), state: z.string().max(200) }),
    response: Outcome,
  },
  'PATCH /api/accounts/{id}': {
    ...own,
    summary: "Change an account's names and folders; 409 if it is no longer at `revision`",
    body: Settings.extend({ revision: z.int() }),
    response: Account,
  },
  'PUT /api/accounts/{id}/password': {
    ...own,
    summary: "Try an account's new password, and store it if it works",
    body: z.strictObject({ password: Secret }),
    response: Outcome,
  },
  'POST /api/accounts/{id}/login': {
    ...own,
    summary: 'Start signing in to an OAuth2 account again',
    body: OAuthClient.pick({ clientSecret: true }),
    response: SignIn,
  },
  'POST /api/accounts/{id}/test': { ...own, summary: "Try each of an account's servers", response: z.array(Check) },
  'DELETE /api/accounts/{id}': { ...own, summary: 'Remove an account. Nothing changes on its servers' },
} satisfies RouteTable;

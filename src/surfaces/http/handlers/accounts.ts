import { accountsOf } from '../../../tools/accounts/access.ts';
import type { Outcome } from '../../../tools/accounts/manage.ts';
import {
  addWithPassword,
  changePassword,
  changeSettings,
  removeAccount,
  testAccount,
} from '../../../tools/accounts/manage.ts';
import { beginSignIn, beginSignInAgain, finishSignIn } from '../../../tools/accounts/sign-in.ts';
import { summaryOf } from '../../../tools/accounts/summary.ts';
import type { providerRoutes, Outcome as Shown } from '../api/accounts.ts';
import { type Anonymous, type Handlers, linkOrigin } from '../handler.ts';

const shown = ({ checks, account }: Outcome): Shown => ({ checks, account: account && summaryOf(account) });

/** The cookie is not sent along from a provider's site, so the way back is to the app, which then posts the code. */
const redirectUriOf = (request: Anonymous): string => `${linkOrigin(request)}/`;

export const providerHandlers: Handlers<keyof typeof providerRoutes> = {
  'GET /api/accounts': async (request) => ({
    accounts: (await accountsOf(request)).map(summaryOf),
    redirectUri: redirectUriOf(request),
  }),
  'POST /api/accounts': async ({ body, ...reach }) => shown(await addWithPassword(body, body.password, reach)),
  'POST /api/accounts/oauth': async ({ body, ...request }) => ({
    url: await beginSignIn(body, body.oauth, redirectUriOf(request), request),
  }),
  'POST /api/accounts/oauth/finish': async ({ body, ...reach }) => shown(await finishSignIn(body, reach)),
  'PATCH /api/accounts/{id}': async ({ params, body, ...reach }) =>
    summaryOf(await changeSettings({ id: params.id, revision: body.revision }, body, reach)),
  'PUT /api/accounts/{id}/password': async ({ params, body, ...reach }) =>
    shown(await changePassword(params.id, body.password, reach)),
  'POST /api/accounts/{id}/login': async ({ params, body, ...request }) => ({
    url: await beginSignInAgain(params.id, { ...body, redirectUri: redirectUriOf(request) }, request),
  }),
  'POST /api/accounts/{id}/test': ({ params, ...reach }) => testAccount(params.id, reach),
  'DELETE /api/accounts/{id}': ({ params, ...reach }) => removeAccount(params.id, reach),
};

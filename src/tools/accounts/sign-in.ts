/** Signing in with OAuth2: the authorization code flow, with PKCE and a state that works once. */
import { createHash, randomBytes } from 'node:crypto';
import { QuiverError, UsageError } from '../../core/errors.ts';
import { keeper } from '../../core/outside.ts';
import { getItem } from '../items/find.ts';
import type { Reach } from './access.ts';
import { ACCOUNT } from './account.ts';
import { standingOf } from './guard.ts';
import type { NewAccount, OAuthClient } from './input.ts';
import { addIfWorking, type Draft, draftOf, type Outcome, presetOf, replaceIfWorking } from './manage.ts';
import { servicesOf } from './presets.ts';
import { type Client, requestTokens, type Secrets, secretsOf } from './tokens.ts';

const VALID_MINUTES = 30;
const MAX_PENDING = 10;

interface SignIn {
  draft: Draft;
  /** Of the account that is signed in again. */
  id?: string;
  client: Client & { provider: string; authorizeUrl: string; scope: string };
  redirectUri: string;
}

/** By state. Each user has their own, so nobody can finish another's. */
const PENDING = keeper(() => {
  const byState = new Map<string, SignIn & { verifier: string; endsAt: number }>();
  return { byState, close: async () => byState.clear() };
});

function begin(signIn: SignIn, { outside }: Reach): string {
  const { byState } = outside.keep(PENDING);
  const random = (): string => randomBytes(32).toString('base64url');
  const [state, verifier] = [random(), random()];
  byState.set(state, { ...signIn, verifier, endsAt: Date.now() + VALID_MINUTES * 60_000 });
  for (const old of [...byState.keys()].slice(0, -MAX_PENDING)) byState.delete(old);
  const url = new URL(signIn.client.authorizeUrl);
  const query = {
    response_type: 'code',
    client_id: signIn.client.clientId,
    redirect_uri: signIn.redirectUri,
    scope: signIn.client.scope,
    login_hint: signIn.draft.login,
    code_challenge: createHash('sha256').update(verifier).digest('base64url'),
    code_challenge_method: 'S256',
    state,
  };
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return url.href;
}

/** The address at which the user signs in to a new account. */
export async function beginSignIn(
  input: NewAccount,
  given: OAuthClient,
  redirectUri: string,
  reach: Reach,
): Promise<string> {
  const draft = await draftOf(input, true, reach);
  const known = presetOf(input)?.oauth;
  const scopes = servicesOf({ ...draft, ...draft.mail }).flatMap((service) => known?.scopes[service] ?? []);
  const { authorizeUrl = known?.authorizeUrl, tokenUrl = known?.tokenUrl, scope = scopes.join(' ') } = given;
  if (!authorizeUrl || !tokenUrl || !scope) {
    throw new UsageError(
      'OAuth2 is set up for Google and Microsoft. Another provider needs its authorization address, token address and scope.',
    );
  }
  const provider = known?.name ?? new URL(authorizeUrl).hostname;
  return begin({ draft, client: { ...given, provider, authorizeUrl, tokenUrl, scope }, redirectUri }, reach);
}

/** The same for a stored account. A client's secret expires too, so a new one may be given. */
export async function beginSignInAgain(
  id: string,
  { redirectUri, clientSecret }: { redirectUri: string; clientSecret?: string },
  reach: Reach,
): Promise<string> {
  const { auth, ...draft } = (await getItem(reach.data.shelf(ACCOUNT), id)).state;
  if (auth.kind !== 'oauth') throw new UsageError(`"${draft.name}" signs in with a password.`);
  const secrets = secretsOf(auth.sealed, reach.outside);
  const client = { ...auth, ...secrets, clientSecret: clientSecret ?? secrets.clientSecret };
  return begin({ id, draft, client, redirectUri }, reach);
}

/** Takes what the provider sent the browser back with. */
export async function finishSignIn({ code, state }: { code: string; state: string }, reach: Reach): Promise<Outcome> {
  const { byState } = reach.outside.keep(PENDING);
  const pending = byState.get(state);
  byState.delete(state);
  if (!pending || pending.endsAt < Date.now())
    throw new UsageError(`That sign-in was not started here in the last ${VALID_MINUTES} minutes. Start it again.`);
  const { id, draft, client, redirectUri, verifier } = pending;
  const grant = { grant_type: 'authorization_code', code, redirect_uri: redirectUri, code_verifier: verifier };
  const { refreshToken, ...token } = await requestTokens(client, grant, standingOf(draft.trusted, reach.outside));
  if (!refreshToken) throw new QuiverError('The provider gave no refresh token, so the sign-in would not last.');
  const { provider, clientId, tokenUrl, authorizeUrl, scope, clientSecret } = client;
  const secrets: Secrets = { authorizeUrl, scope, clientSecret, refreshToken, ...token };
  const sealed = reach.outside.seal(JSON.stringify(secrets));
  const auth = { kind: 'oauth' as const, provider, clientId, tokenUrl, sealed };
  return id ? replaceIfWorking(id, auth, reach) : addIfWorking({ ...draft, auth }, reach);
}

/** OAuth2 tokens: getting them, keeping them sealed, and refreshing them. */
import * as z from 'zod';
import { QuiverError } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import { keeper, type Outside } from '../../core/outside.ts';
import { oneLine } from '../../core/text.ts';
import { changeItem } from '../items/change.ts';
import type { Reach } from './access.ts';
import { ACCOUNT, type Account, type AccountState } from './account.ts';
import { requestAs, type Standing, standingOf } from './guard.ts';

/** A token that is about to expire is not worth opening a connection with. */
const MARGIN_MS = 120_000;

/** What is sealed in an account that signs in with OAuth2. A stored format. */
const Secrets = z.object({
  authorizeUrl: z.string(),
  scope: z.string(),
  clientSecret: z.string().optional(),
  accessToken: z.string(),
  refreshToken: z.string(),
  expiresAt: z.number(),
});
export type Secrets = z.infer<typeof Secrets>;

export const secretsOf = (sealed: string, outside: Outside): Secrets =>
  Secrets.parse(parseJson(outside.unseal(sealed)));

export interface Client {
  clientId: string;
  clientSecret?: string;
  tokenUrl: string;
}

const Granted = z.object({
  access_token: z.string().regex(/^[!-~]+$/),
  refresh_token: z.string().nullish(),
  expires_in: z.coerce.number().default(3600),
});
const Refused = z.object({ error: z.string(), error_description: z.string().nullish() });

/** The provider no longer accepts the code or the refresh token. */
class InvalidGrant extends QuiverError {}

export async function requestTokens(
  { clientId, clientSecret, tokenUrl }: Client,
  grant: Record<string, string>,
  standing: Standing,
): Promise<{ accessToken: string; refreshToken: string | undefined; expiresAt: number }> {
  const url = new URL(tokenUrl);
  const form = { ...grant, client_id: clientId, ...(clientSecret && { client_secret: clientSecret }) };
  const { status, body } = await requestAs(standing, url, {
    method: 'POST',
    headers: { 'content-type': 'application/x-www-form-urlencoded', accept: 'application/json' },
    body: String(new URLSearchParams(form)),
    maxBytes: 100_000,
  });
  const answer = parseJson(body.toString());
  const granted = Granted.safeParse(answer).data;
  if (granted) {
    const expiresAt = Date.now() + granted.expires_in * 1000;
    return { accessToken: granted.access_token, refreshToken: granted.refresh_token || undefined, expiresAt };
  }
  const refused = Refused.safeParse(answer).data;
  const why = refused ? [refused.error, refused.error_description].filter(Boolean).join(': ') : `status ${status}`;
  const Failure = refused?.error === 'invalid_grant' ? InvalidGrant : QuiverError;
  throw new Failure(`${url.host} refused the sign-in (${oneLine(why, 300)}).`);
}

const isFresh = ({ expiresAt }: Secrets): boolean => expiresAt - MARGIN_MS > Date.now();

const signInAgain = ({ name }: AccountState): string =>
  `The provider has ended the sign-in of the account "${name}". Sign in again in Settings → Accounts, or with \`quiver account login\`.`;

async function refresh(id: string, force: boolean, { data, outside }: Reach): Promise<string> {
  const shelf = data.shelf(ACCOUNT);
  const state = (await shelf.get(id))?.state;
  if (state?.auth.kind !== 'oauth') throw new QuiverError('The account has been removed.');
  const { auth } = state;
  const secrets = secretsOf(auth.sealed, outside);
  if (!force && state.problem) throw new QuiverError(state.problem);
  if (!force && isFresh(secrets)) return secrets.accessToken;
  /** Where the user has signed in anew meanwhile, or another process has refreshed, that stands. */
  const store = (change: Partial<AccountState>) =>
    changeItem(shelf, id, ({ state: now }) => ({
      state: now.auth.sealed === auth.sealed ? { ...now, ...change } : now,
    }));
  try {
    const grant = { grant_type: 'refresh_token', refresh_token: secrets.refreshToken };
    const tokens = await requestTokens({ ...auth, ...secrets }, grant, standingOf(state.trusted, outside));
    const next: Secrets = { ...secrets, ...tokens, refreshToken: tokens.refreshToken ?? secrets.refreshToken };
    await store({ auth: { ...auth, sealed: outside.seal(JSON.stringify(next)) }, problem: undefined });
    return next.accessToken;
  } catch (error) {
    if (!(error instanceof InvalidGrant)) throw error;
    const { after } = await store({ problem: signInAgain(state) });
    if (after?.state.auth.sealed !== auth.sealed) return refresh(id, false, { data, outside });
    throw new QuiverError(signInAgain(state));
  }
}

const REFRESHES = keeper(() => {
  const running = new Map<string, Promise<string>>();
  // A rotated refresh token that is not stored is lost.
  return { running, close: async () => void (await Promise.allSettled(running.values())) };
});

/** Callers that come during a refresh share it. `force` refreshes a token that has not expired. */
export async function accessTokenOf({ id, state }: Account, reach: Reach, force = false): Promise<string> {
  const secrets = secretsOf(state.auth.sealed, reach.outside);
  // An account that is on trial has no id, and a token that was only just granted.
  if (!id || (!force && !state.problem && isFresh(secrets))) return secrets.accessToken;
  const { running } = reach.outside.keep(REFRESHES);
  const token = running.get(id) ?? refresh(id, force, reach).finally(() => running.delete(id));
  running.set(id, token);
  return token;
}

/** Adding, changing and trying accounts. No `Actor` is ever passed, so no secret gets into an undo step. */
import { Conflict, UsageError } from '../../core/errors.ts';
import { folded } from '../../core/text.ts';
import { changeItem, createItem, deleteItem } from '../items/change.ts';
import { getItem } from '../items/find.ts';
import { accountsOf, MAX_ACCOUNTS, type Reach } from './access.ts';
import { ACCOUNT, type Account, type AccountState } from './account.ts';
import type { NewAccount, Settings } from './input.ts';
import {
  narrowed,
  offeredBy,
  PRESETS,
  type Preset,
  presetFor,
  presetServing,
  SERVICES,
  type Servers,
  servicesOf,
} from './presets.ts';
import { accessTokenOf } from './tokens.ts';
import { type Check, check, passed, tryOut } from './trial.ts';

export type Draft = Omit<AccountState, 'auth'>;

/** `account` is absent where a check failed, and then nothing was stored. */
export interface Outcome {
  checks: Check[];
  account?: Account;
}

export function presetOf({ provider, smtp, address }: NewAccount): Preset | undefined {
  return PRESETS.find(({ id }) => id === provider) ?? presetServing(smtp) ?? presetFor(address);
}

function serversOf(input: NewAccount, withOAuth: boolean): Servers {
  const { imap, smtp, only } = input;
  if (Boolean(imap) !== Boolean(smtp)) throw new UsageError('Mail needs both an IMAP and an SMTP server.');
  const preset = servicesOf(input).length > 0 ? undefined : presetOf(input);
  const offered = preset ? narrowed(preset, offeredBy(preset, withOAuth)) : input;
  if (servicesOf(offered).length === 0) {
    throw new UsageError(`The servers of ${input.address} are not known. Name its provider, or give its servers.`);
  }
  const missing = only?.find((service) => !servicesOf(offered).includes(service));
  if (missing) throw new UsageError(`There is no server for ${missing} with this provider and way of signing in.`);
  return narrowed(offered, only ?? SERVICES);
}

function refuseTakenName(name: string, others: Account[]): void {
  if (others.some(({ state }) => folded(state.name) === folded(name)))
    throw new Conflict(`There is already an account called "${name}".`);
}

/** One address may have its mail in one account and its calendars in another, but nothing twice. */
async function refuseClash(draft: Draft, reach: Reach): Promise<void> {
  const others = await accountsOf(reach);
  if (others.length >= MAX_ACCOUNTS) throw new Conflict(`A user can have at most ${MAX_ACCOUNTS} accounts.`);
  const uses = ({ mail, address, login, caldavUrl, carddavUrl }: Draft): string[] =>
    [mail && `mail ${address}`, caldavUrl && `cal ${login} ${caldavUrl}`, carddavUrl && `card ${login} ${carddavUrl}`]
      .filter((use) => use !== undefined)
      .map((use) => use.toLowerCase());
  const twin = others.find(({ state }) => uses(state).some((use) => uses(draft).includes(use)));
  if (twin) throw new Conflict(`${draft.address} has already been added, as "${twin.state.name}".`);
  refuseTakenName(draft.name, others);
}

/** Refuses what could not be stored, before anything is connected to. */
export async function draftOf(input: NewAccount, withOAuth: boolean, reach: Reach): Promise<Draft> {
  const { address, name = address, login = address, displayName = '', folders = {} } = input;
  const { imap, smtp, ...dav } = serversOf(input, withOAuth);
  if (imap && !/^[^\s@<>,;"]+@[^\s@<>,;"]+$/.test(address))
    throw new UsageError('An account with mail needs a mail address, such as me@example.org.');
  const serving = presetServing(smtp);
  if (serving && !serving.passwordHint && !withOAuth)
    throw new UsageError(`${serving.name} takes no passwords, not even app passwords. Sign in with OAuth2.`);
  const filesSent = input.filesSent ?? serving?.filesSent ?? false;
  const mail = imap && smtp && { imap, smtp, filesSent, folders };
  const draft = { name, address, login, displayName, trusted: reach.outside.isAdmin, mail, ...dav };
  await refuseClash(draft, reach);
  return draft;
}

export async function addIfWorking(state: AccountState, reach: Reach): Promise<Outcome> {
  const checks = await tryOut(state, reach);
  if (!passed(checks)) return { checks };
  await refuseClash(state, reach);
  return { checks, account: (await createItem(reach.data.shelf(ACCOUNT), { state })).after };
}

export async function addWithPassword(input: NewAccount, password: string, reach: Reach): Promise<Outcome> {
  const draft = await draftOf(input, false, reach);
  return addIfWorking({ ...draft, auth: { kind: 'password', sealed: reach.outside.seal(password) } }, reach);
}

export async function replaceIfWorking(id: string, auth: AccountState['auth'], reach: Reach): Promise<Outcome> {
  const shelf = reach.data.shelf(ACCOUNT);
  const renewed = ({ state }: Account): AccountState => ({ ...state, auth, problem: undefined });
  const checks = await tryOut(renewed(await getItem(shelf, id)), reach);
  if (!passed(checks)) return { checks };
  return { checks, account: (await changeItem(shelf, id, (now) => ({ state: renewed(now) }))).after };
}

export async function changePassword(id: string, password: string, reach: Reach): Promise<Outcome> {
  const { state } = await getItem(reach.data.shelf(ACCOUNT), id);
  if (state.auth.kind === 'oauth') throw new UsageError(`"${state.name}" has no password: it signs in with OAuth2.`);
  return replaceIfWorking(id, { kind: 'password', sealed: reach.outside.seal(password) }, reach);
}

export async function changeSettings(
  { id, revision }: Pick<Account, 'id' | 'revision'>,
  { name, displayName, filesSent, folders }: Settings,
  reach: Reach,
): Promise<Account> {
  const shelf = reach.data.shelf(ACCOUNT);
  await changeItem(shelf, id, async ({ state, revision: current }) => {
    if (current !== revision) throw new Conflict('The account has changed meanwhile. Save again to overwrite that.');
    const others = (await accountsOf(reach)).filter((other) => other.id !== id);
    if (name) refuseTakenName(name, others);
    const mail = state.mail && {
      ...state.mail,
      filesSent: filesSent ?? state.mail.filesSent,
      folders: folders ?? state.mail.folders,
    };
    return { state: { ...state, name: name ?? state.name, displayName: displayName ?? state.displayName, mail } };
  });
  return getItem(shelf, id);
}

/** A token is refreshed first, since only that shows whether the sign-in still stands. */
export async function testAccount(id: string, reach: Reach): Promise<Check[]> {
  const shelf = reach.data.shelf(ACCOUNT);
  const account = await getItem(shelf, id);
  if (account.state.auth.kind === 'password') return tryOut(account.state, reach);
  const refreshed = await check(
    'OAuth2',
    accessTokenOf(account, reach, true).then(() => 'signed in'),
  );
  return refreshed.ok ? [refreshed, ...(await tryOut((await getItem(shelf, id)).state, reach))] : [refreshed];
}

/** The next sync finds its calendars and address books without an account, and makes them Quiver's own. */
export async function removeAccount(id: string, { data }: Reach): Promise<void> {
  await deleteItem(data.shelf(ACCOUNT), id);
}

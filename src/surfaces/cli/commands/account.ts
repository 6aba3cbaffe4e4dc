import { confirm, log } from '@clack/prompts';
import { outsideFor } from '../../../app/outside.ts';
import { NotFound, UsageError } from '../../../core/errors.ts';
import { inert } from '../../../core/inert.ts';
import { folded } from '../../../core/text.ts';
import { accountsOf, type Reach } from '../../../tools/accounts/access.ts';
import type { Account } from '../../../tools/accounts/account.ts';
import { NewAccount, OAuthClient, Secret, Settings } from '../../../tools/accounts/input.ts';
import * as manage from '../../../tools/accounts/manage.ts';
import { servicesOf } from '../../../tools/accounts/presets.ts';
import { removalNotice } from '../../../tools/accounts/removal-notice.ts';
import { beginSignIn, beginSignInAgain, finishSignIn } from '../../../tools/accounts/sign-in.ts';
import { summaryOf } from '../../../tools/accounts/summary.ts';
import { type Check, passed } from '../../../tools/accounts/trial.ts';
import { signInByBrowser } from '../account/browser-return.ts';
import { accountOf, foldersOf, parsed, settingsOf } from '../account/flags.ts';
import { askAccount, askSecret } from '../account/questions.ts';
import { EXIT } from '../exit-codes.ts';
import type { Options } from '../flags.ts';
import { readPipedInput } from '../message.ts';
import { answered } from '../setup-questions.ts';
import { columns, fail, note, print } from '../terminal/screen.ts';
import { hasTty, withTty } from '../terminal/tty.ts';
import { userNamed, withStore } from '../with-store.ts';

function asUser<Result>(options: Options, work: (reach: Reach) => Promise<Result>): Promise<Result> {
  return withStore(async (store, config) => {
    const user = await userNamed(store, options.user);
    return work({ data: store.of(user.id).data(config.timezone), outside: outsideFor(store, user, config) });
  });
}

async function accountNamed(typed: string, reach: Reach): Promise<Account> {
  const all = await accountsOf(reach);
  const named = all.filter(({ id, state }) => id === typed || folded(state.name) === folded(typed));
  const found = named.length > 0 ? named : all.filter(({ state }) => folded(state.address) === folded(typed));
  if (found.length > 1) throw new UsageError(`Name one of: ${found.map(({ state }) => state.name).join(', ')}.`);
  if (!found[0]) throw new NotFound(`There is no account "${typed}". \`quiver account list\` shows them.`);
  return found[0];
}

async function pipedSecret(what: string): Promise<string | undefined> {
  const piped = await readPipedInput();
  return piped && parsed(Secret, piped.replace(/\r?\n$/, ''), what);
}

function askPassword(hint?: string): Promise<string> {
  if (!hasTty()) throw new UsageError('There is no terminal to ask in. Pipe the password in.');
  return withTty((tty) => {
    if (hint) log.info(hint, tty);
    return askSecret('Password', tty);
  });
}

function printChecks(checks: Check[]): void {
  const rows = checks.map(({ protocol, ok, detail }) => [protocol, ok ? 'works' : 'FAILED', inert(detail)]);
  print(columns(rows).join('\n'));
}

function report({ checks, account }: manage.Outcome, done: string): number {
  printChecks(checks);
  if (account) note(`${done} "${account.state.name}".`);
  else fail('Nothing was saved.');
  return account ? EXIT.done : EXIT.failed;
}

/** What is piped in is the password or, with `--client-id`, the client's secret. Then nothing is asked. */
export function add(typed: string | undefined, given: Options): Promise<number> {
  return asUser(given, async (reach) => {
    const piped = await pipedSecret(given.clientId ? "The client's secret" : 'The password');
    const asks = piped === undefined && hasTty();
    if (!asks && typed === undefined) throw new UsageError('Give the address: quiver account add me@example.org');
    const [address, options] = asks ? await withTty((tty) => askAccount(typed, given, tty)) : [typed, given];
    const input = parsed(NewAccount, accountOf(address, options));
    const { clientId, authorizeUrl, tokenUrl, scope } = options;
    const { mail } = await manage.draftOf(input, clientId !== undefined, reach);
    if (clientId === undefined) {
      const password = piped ?? (await askPassword(mail && manage.presetOf(input)?.passwordHint));
      return report(await manage.addWithPassword(input, password, reach), 'Added');
    }
    const secret = asks ? await withTty((tty) => askSecret('Client secret, if it has one', tty, true)) : piped;
    const client = parsed(OAuthClient, { clientId, authorizeUrl, tokenUrl, scope, clientSecret: secret || undefined });
    const returned = await signInByBrowser((redirectUri) => beginSignIn(input, client, redirectUri, reach));
    return report(await finishSignIn(returned, reach), 'Added');
  });
}

export function list(options: Options): Promise<void> {
  return asUser(options, async (reach) => {
    const accounts = (await accountsOf(reach)).map(summaryOf);
    const rows = accounts.map((it) => [it.id, it.name, it.address, servicesOf(it).join(', '), it.problem ?? '']);
    if (options.json) print(JSON.stringify(accounts));
    else if (rows.length > 0) print(columns(rows.map((row) => row.map((cell) => inert(cell)))).join('\n'));
    else note('There are no accounts. Add one with `quiver account add`.');
  });
}

export function test(name: string | undefined, options: Options): Promise<number> {
  return asUser(options, async (reach) => {
    const accounts = name === undefined ? await accountsOf(reach) : [await accountNamed(name, reach)];
    if (accounts.length === 0) throw new NotFound('There are no accounts. Add one with `quiver account add`.');
    let code: number = EXIT.done;
    for (const { id, state } of accounts) {
      if (accounts.length > 1) print(inert(`${state.name}:`));
      const checks = await manage.testAccount(id, reach);
      printChecks(checks);
      if (!passed(checks)) code = EXIT.failed;
    }
    return code;
  });
}

export function login(name: string, options: Options): Promise<number> {
  return asUser(options, async (reach) => {
    const { id, state } = await accountNamed(name, reach);
    if (state.auth.kind === 'password') {
      const password = (await pipedSecret('The password')) ?? (await askPassword());
      return report(await manage.changePassword(id, password, reach), 'Changed the password of');
    }
    const clientSecret = await pipedSecret("The client's secret");
    const returned = await signInByBrowser((redirectUri) => beginSignInAgain(id, { redirectUri, clientSecret }, reach));
    return report(await finishSignIn(returned, reach), 'Signed in again to');
  });
}

export function change(name: string, options: Options): Promise<void> {
  return asUser(options, async (reach) => {
    const account = await accountNamed(name, reach);
    const folders = foldersOf(options.folder, account.state.mail?.folders);
    const changed = await manage.changeSettings(account, parsed(Settings, { ...settingsOf(options), folders }), reach);
    note(changed.revision === account.revision ? 'Nothing changed.' : `Changed "${changed.state.name}".`);
  });
}

export function remove(name: string, options: Options): Promise<void> {
  return asUser(options, async (reach) => {
    const { id, state } = await accountNamed(name, reach);
    const message = inert(`Remove "${state.name}"? ${removalNotice(state)}`);
    if (!options.yes && !hasTty()) throw new UsageError(`${message} Pass --yes to do so.`);
    if (!options.yes && !(await withTty((tty) => answered<boolean>(confirm({ message, initialValue: false, ...tty })))))
      return;
    await manage.removeAccount(id, reach);
    note(`Removed "${state.name}". ${removalNotice(state)}`);
  });
}

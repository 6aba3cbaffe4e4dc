import { confirm, password } from '@clack/prompts';
import type * as z from 'zod';
import type { Config } from '../../../config/load.ts';
import { UsageError } from '../../../core/errors.ts';
import { HOUSEHOLD, Password, type User, UserName } from '../../../core/user.ts';
import type { Store } from '../../../store/index.ts';
import { checkedFamilies, passwordLink, refuseOwner, removeUser } from '../../server/accounts.ts';
import { originOf } from '../../server/address.ts';
import type { Options } from '../flags.ts';
import { readPipedInput } from '../message.ts';
import { answered } from '../setup-questions.ts';
import { columns, note, print } from '../terminal/screen.ts';
import { hasTty, withTty } from '../terminal/tty.ts';
import { userNamed, withStore } from '../with-store.ts';

const problemWith = (schema: z.ZodType, value: string | undefined): string | undefined =>
  schema.safeParse(value ?? '').error?.issues[0]?.message;

async function printLink(store: Store, config: Config, user: User): Promise<void> {
  const { link } = await passwordLink(store, user, originOf(config));
  note(`With this link ${user.name} sets a password. It works once, within 7 days, while \`quiver serve\` runs:`);
  print(link);
}

export function add(name: string, options: Options): Promise<void> {
  const problem = problemWith(UserName, name);
  if (problem) throw new UsageError(`A user's name ${problem}.`);
  const typed = options.family?.flatMap((names) => names.split(/[\s,]+/)).filter(Boolean) ?? [];
  return withStore(async (store, config) => {
    const families = checkedFamilies([...typed, ...(options.household ? HOUSEHOLD : [])], config.facilities);
    const user = await store.users.add(UserName.parse(name), { role: options.admin ? 'admin' : 'member', families });
    return printLink(store, config, user);
  });
}

export function list(options: Options): Promise<void> {
  return withStore(async (store) => {
    const users = (await store.users.list()).map(({ name, role, families, hasPassword }) => ({
      name,
      role,
      families,
      hasPassword,
    }));
    const rows = users.map((it) => [
      it.name,
      it.role,
      it.hasPassword ? 'has a password' : 'no password yet',
      it.families.join(', '),
    ]);
    print(options.json ? JSON.stringify(users) : columns(rows).join('\n'));
  });
}

async function newPassword(): Promise<string> {
  const piped = (await readPipedInput())?.replace(/\r?\n$/, '');
  if (piped !== undefined) {
    const problem = /[\r\n]/.test(piped) ? 'must be one line' : problemWith(Password, piped);
    if (problem) throw new UsageError(`The password ${problem}.`);
    return piped;
  }
  if (!hasTty()) throw new UsageError('There is no terminal to ask in. Pipe the password in, or use --link.');
  return withTty(async (tty) => {
    const validate = (typed: string | undefined) => problemWith(Password, typed)?.replace(/^/, 'It ');
    const first = await answered<string>(password({ message: 'New password', validate, ...tty }));
    return answered<string>(
      password({
        message: 'Once more',
        validate: (again) => (again === first ? undefined : 'That is not the same.'),
        ...tty,
      }),
    );
  });
}

export function passwd(name: string | undefined, options: Options): Promise<void> {
  return withStore(async (store, config) => {
    const user = await userNamed(store, name);
    if (options.link) return printLink(store, config, user);
    await store.users.setPassword(user.id, await newPassword());
    note(`The password of ${user.name} is set, and their browsers are signed out. Their API tokens still work.`);
  });
}

export function token(name: string | undefined): Promise<void> {
  return withStore(async (store) => {
    const user = await userNamed(store, name);
    print((await store.credentials.issue(user.id, 'token', 'Made in the terminal')).secret);
  });
}

export function remove(name: string, options: Options): Promise<void> {
  return withStore(async (store, { home }) => {
    const user = await userNamed(store, name);
    refuseOwner(user);
    const message = `Delete ${user.name}, with their sessions and all their other data, for good?`;
    if (!options.yes && !hasTty()) throw new UsageError(`${message} Pass --yes to do so.`);
    if (!options.yes && !(await withTty((tty) => answered<boolean>(confirm({ message, initialValue: false, ...tty })))))
      return;
    const keptIn = await removeUser(store, home, user);
    note(`Removed ${user.name}.${keptIn ? ` Their files are now in ${keptIn}.` : ''}`);
  });
}

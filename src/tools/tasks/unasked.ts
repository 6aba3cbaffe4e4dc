import * as z from 'zod';
import { UsageError } from '../../core/errors.ts';
import { SEND_ANYTHING } from '../../core/grant.ts';
import type { UserData } from '../../core/shelf.ts';
import { oneLine } from '../../core/text.ts';
import { ACCOUNT } from '../accounts/account.ts';
import { MAX_RECIPIENTS } from './limits.ts';
import type { TaskGrant } from './task.ts';

async function addressesOf(given: string, data: UserData): Promise<string[]> {
  const name = given.trim().toLowerCase();
  if (z.email({ pattern: z.regexes.html5Email }).safeParse(name).success) return [name];
  if (name !== 'me') throw new UsageError(`"${oneLine(given, 80)}" is not a mail address. Give one, or "me".`);
  const own = (await data.shelf(ACCOUNT).list({ limit: MAX_RECIPIENTS })).filter(({ state }) => state.mail);
  if (own.length === 0) throw new UsageError('There is no mail account, so the task cannot send mail. Add one first.');
  return own.map(({ state }) => state.address.toLowerCase());
}

/** What lets a task mail these people unasked. "me" stands for the addresses of the user's own accounts. */
export async function mailGrants(recipients: string[], data: UserData): Promise<TaskGrant[]> {
  if (recipients.length > MAX_RECIPIENTS) throw new UsageError(`A task may mail at most ${MAX_RECIPIENTS} addresses.`);
  const addresses = (await Promise.all(recipients.map((it) => addressesOf(it, data)))).flat();
  return [...new Set(addresses)].map((target) => ({ tool: 'send_email', rule: SEND_ANYTHING, target }));
}

export const recipientsOf = (grants: TaskGrant[]): string[] => grants.map((grant) => grant.target);

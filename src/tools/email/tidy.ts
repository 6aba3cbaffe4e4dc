/** The tools that move and mark mail. */
import type { Change } from '../../core/change.ts';
import type { Effect } from '../../core/effect.ts';
import { Conflict, UsageError } from '../../core/errors.ts';
import { count, oneLine, plural } from '../../core/text.ts';
import type { ToolContext, ToolResult } from '../../core/tool.ts';
import { batchesOf, changeMail, isTrash, messagesOf, type Outcome, type Report } from './change.ts';
import { mailRef, shownPerson, shownSubject } from './heading.ts';
import { accountsNamed } from './imap/accounts.ts';
import { findFolder } from './imap/folders.ts';
import { type Located, locateAll } from './imap/handle.ts';
import { fetchUids } from './imap/latest.ts';
import { type Link, withImap } from './imap/pool.ts';
import { searchUids } from './imap/write.ts';
import { type Action, MAX_CHANGED } from './input.ts';
import { addressesIn, allOf, parseQuery } from './query.ts';
import { labelOf, traceOf } from './steps.ts';

const MAX_NAMED = 10;

const STATES: Partial<Record<Action, string>> = {
  mark_read: 'read',
  mark_unread: 'unread',
  flag: 'flagged',
  unflag: 'not flagged',
  done: 'done',
  undone: 'not done',
};

/** Leaves out what is already so, so that a repeated call goes on to other messages. */
const STILL_TO_DO: Partial<Record<Action, object>> = {
  mark_read: { seen: false },
  mark_unread: { seen: true },
  flag: { flagged: false },
  unflag: { flagged: true },
};

export interface Tidying {
  action: Action;
  uids?: string[];
  query?: string;
  account?: string;
  folder?: string;
}

/** Only mail that is named by its uid is ever deleted for good, so that the user is asked about just those messages. */
export async function tidyEffects({ action, uids = [], ...where }: Tidying, context: ToolContext): Promise<Effect[]> {
  const doomed: string[] = [];
  for (const batch of action === 'delete' ? batchesOf(await locateAll(context, uids, where)) : []) {
    const messages = await withImap(batch.account, context, async (link) =>
      (await isTrash(link, batch.folder)) ? messagesOf(link, batch, { readOnly: true }) : [],
    );
    doomed.push(...messages.map((it) => `"${shownSubject(traceOf(it).subject, 80)}"`));
  }
  if (doomed.length === 0) return [{ kind: 'change', what: 'mail' }];
  const names = `${doomed.slice(0, MAX_NAMED).join(', ')}${doomed.length > MAX_NAMED ? ', …' : ''}`;
  return [{ kind: 'irreversible', what: `delete ${plural(doomed.length, 'mail')} from Trash for good (${names})` }];
}

async function withExactAddresses(link: Link, uids: number[], query: string): Promise<number[]> {
  const wanted = addressesIn(query);
  if (wanted.length === 0) return uids;
  return (await fetchUids(link, uids, { envelope: true }))
    .filter(({ envelope }) =>
      wanted.every(({ field, address }) => envelope?.[field]?.some((it) => it.address?.toLowerCase() === address)),
    )
    .map(({ uid }) => uid);
}

async function matching(
  input: Tidying,
  query: string,
  context: ToolContext,
): Promise<{ where: string; all: Located[] }> {
  const [account, ...others] = await accountsNamed(context, input.account);
  const criteria = allOf(parseQuery(query));
  if (others.length > 0)
    throw new UsageError(`Say which "account": ${[account, ...others].map(({ state }) => state.name).join(', ')}.`);
  return withImap(account, context, async (link) => {
    const { path, role } = await findFolder(link, input.folder);
    if (role === 'trash' && input.action === 'delete')
      throw new Conflict('Deleting from Trash is for good, so it takes "uids" and not a query.');
    const box = await link.client.mailboxOpen(path, { readOnly: true });
    const found = box.exists === 0 ? [] : await searchUids(link, { ...criteria, ...STILL_TO_DO[input.action] });
    const uids = await withExactAddresses(link, found, query);
    const place = { account, folder: box.path, validity: String(box.uidValidity) };
    return { where: `"${box.path}"`, all: uids.map((uid) => ({ ...place, uid })) };
  });
}

function sentenceOf({ how, folder }: Outcome, action: Action, what: string): string {
  if (how === 'moved') return `Moved ${what} to "${folder}"`;
  if (how === 'erased') return `Deleted ${what} for good`;
  if (how === 'marked') return `Marked ${what} as ${STATES[action]}`;
  return `Left ${what} unchanged, already ${STATES[action] ?? `in "${folder}"`}`;
}

function lineOf({ id, newId, subject, from }: Outcome): string {
  const uid = newId ? ` (uid ${newId === id ? '' : 'now '}${newId})` : '';
  return `- "${shownSubject(subject, 80)}" from ${oneLine(shownPerson(from), 100)}${uid}`;
}

export function resultOf(
  { outcomes, problems }: Report,
  action: Action,
): Required<Pick<ToolResult, 'changes'>> & ToolResult {
  const groups = new Map<string, [Outcome, ...Outcome[]]>();
  for (const it of outcomes) {
    const group = groups.get(it.how + it.folder);
    if (group) group.push(it);
    else groups.set(it.how + it.folder, [it]);
  }
  const lines: string[] = [];
  const changes: Change[] = [];
  for (const group of groups.values()) {
    const [first] = group;
    const sentence = sentenceOf(first, action, plural(group.length, 'message'));
    lines.push(`${sentence}:`, ...group.slice(0, MAX_NAMED).map(lineOf));
    if (group.length > MAX_NAMED) lines.push(`- and ${count(group.length - MAX_NAMED)} more`);
    if (first.how === 'already') continue;
    const isGone = action === 'delete';
    changes.push({
      kind: 'mail',
      id: first.id,
      action: isGone ? 'deleted' : 'modified',
      path: labelOf(group),
      diff: '',
    });
  }
  if (problems.length > 0) lines.push('Not all were changed:', ...problems.slice(0, 3).map(({ message }) => message));
  if (problems.length > 3) lines.push(`There were ${count(problems.length - 3)} more such failures.`);
  const shown = outcomes.slice(0, MAX_NAMED);
  return {
    text: lines.join('\n'),
    data: {
      changed: outcomes.filter(({ how }) => how !== 'already').length,
      uids: shown.flatMap((it) => it.newId ?? []),
    },
    changes,
    items: shown.flatMap(({ newId, subject }) => (newId ? mailRef(newId, subject) : [])),
  };
}

export async function tidy(input: Tidying, context: ToolContext): Promise<ToolResult> {
  const { action, uids = [], query = '' } = input;
  if (uids.length > 0 === (query.trim() !== ''))
    throw new UsageError('Give either "uids" or a "query" that is not blank. Nothing was changed.');
  if (uids.length > 0) {
    const named = await locateAll(context, uids, input);
    return resultOf(await changeMail(context, named, { action, actor: context, forGood: true }), action);
  }
  const { where, all } = await matching(input, query, context);
  if (all.length === 0) return { text: `No message in ${where} matches and needs that change. Nothing was changed.` };
  const result = resultOf(await changeMail(context, all.slice(-MAX_CHANGED), { action, actor: context }), action);
  const left = all.length - MAX_CHANGED;
  return left > 0
    ? { ...result, text: `${result.text}\n${count(left)} more match. Repeat the call for them.` }
    : result;
}

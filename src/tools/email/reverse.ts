import type { SearchObject } from 'imapflow';
import { QuiverError } from '../../core/errors.ts';
import type { Reverser, UndoReport } from '../../core/undo.ts';
import { reverseItems } from '../items/reverse.ts';
import { BLOCK } from './block.ts';
import { mailAccountsOf } from './imap/accounts.ts';
import { chunks, fetchUids } from './imap/latest.ts';
import { type Link, withImap } from './imap/pool.ts';
import { moveTo, searchUids, setFlag } from './imap/write.ts';
import { labelOf, MailStep, TRACE_FIELDS, type Trace, traceOf } from './steps.ts';

const TRACES_A_SEARCH = 25;

/** Some servers change a message's size when they move it. */
const keyOf = ({ messageId, received, subject, size }: Trace): string =>
  JSON.stringify([messageId || size, received, subject]);

const criterionOf = ({ messageId, size }: Trace): SearchObject =>
  messageId ? { header: { 'message-id': messageId } } : { larger: size - 1, smaller: size + 1 };

/** Opens the folder and finds these messages in it, first among the UIDs `likely`. Of identical ones it takes no more than were changed. */
async function track(
  link: Link,
  folder: string,
  traces: Trace[],
  likely = '',
): Promise<{ uids: number[]; missing: Trace[] }> {
  const { exists } = await link.client.mailboxOpen(folder);
  const missing = traces.map((trace) => ({ trace, key: keyOf(trace) }));
  const uids: number[] = [];
  async function claim(query: SearchObject): Promise<void> {
    const candidates = exists === 0 ? [] : await searchUids(link, { ...query, deleted: false });
    for (const message of await fetchUids(link, candidates.reverse(), TRACE_FIELDS)) {
      const key = keyOf(traceOf(message));
      const at = missing.findIndex((it) => it.key === key);
      if (at < 0 || uids.includes(message.uid)) continue;
      missing.splice(at, 1);
      uids.push(message.uid);
    }
  }
  if (likely) await claim({ uid: likely });
  for (const some of chunks(missing, TRACES_A_SEARCH)) await claim({ or: some.map(({ trace }) => criterionOf(trace)) });
  return { uids: uids.sort((a, b) => a - b), missing: missing.map(({ trace }) => trace) };
}

async function reverseStep(link: Link, step: MailStep): Promise<{ reversed: string[]; lost: Trace[] }> {
  const { folder, messages } = step;
  const done = (missing: Trace[], how: (what: string) => string): string[] =>
    missing.length < messages.length ? [how(labelOf(messages.filter((it) => !missing.includes(it))))] : [];
  if (step.mail === 'flag') {
    const { uids, missing } = await track(link, folder, messages, step.uids.join(','));
    await setFlag(link, uids, step.flag, !step.on);
    return { reversed: done(missing, (what) => `restored the marks of ${what}`), lost: missing };
  }
  const likely = step.firstUid ? `${step.firstUid}:${step.firstUid + messages.length - 1}` : '';
  const { uids, missing } = await track(link, step.to, messages, likely);
  if (uids.length > 0) await moveTo(link, uids, folder);
  const lost = missing.length > 0 ? (await track(link, folder, missing)).missing : [];
  return { reversed: done(missing, (what) => `moved ${what} back to "${folder}"`), lost };
}

/** `force` cannot find a message that has been moved since, so it only gives that message up. */
export const reverseMail: Reverser = async (given, options) => {
  const steps = given.map((step) => MailStep.safeParse(step).data);
  const blocks = await reverseItems(BLOCK)(
    given.filter((_, at) => !steps[at]),
    options,
  );
  const report: UndoReport = { reversed: [], conflicts: [], irreversible: [], ...blocks };
  const accounts = await mailAccountsOf(options);
  for (const step of steps.toReversed()) {
    if (!step) continue;
    const account = accounts.find(({ id }) => id === step.account);
    const what = labelOf(step.messages);
    if (!account) {
      report.irreversible.push({ what, why: 'its account has been removed' });
      continue;
    }
    try {
      const { reversed, lost } = await withImap(account, options, (link) => reverseStep(link, step));
      report.reversed.push(...reversed);
      const leftover = { what: labelOf(lost), why: 'it has been moved or deleted since' };
      if (lost.length > 0) report[options.force ? 'irreversible' : 'conflicts'].push(leftover);
    } catch (error) {
      if (!(error instanceof QuiverError)) throw error;
      report.conflicts.push({ what, why: error.message });
    }
  }
  return report;
};

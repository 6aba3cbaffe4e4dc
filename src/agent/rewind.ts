import { eventsOf } from '../core/event.ts';
import { receiptOf } from './receipt.ts';
import type { CallScope } from './scope.ts';

const MAX_KEPT = 20;

/** Takes back the message with this `seq` and all after it, noting what those runs did that has not been undone. */
export async function rewindTo(from: number, { log, workspace }: CallScope): Promise<void> {
  // Earlier attempts at the same message were taken back too, and what they did may have been undone since.
  const lastKept = log.events.findLast(({ type, seq }) => type === 'input' && seq < from)?.seq ?? 0;
  const taken = log.history.filter(({ seq }) => seq > lastKept);
  const undone = new Set(eventsOf(taken, 'undo').flatMap(({ run, conflicts }) => (conflicts ? [] : run)));
  const starts = taken.flatMap(({ type }, index) => (type === 'input' ? index : []));
  const runs = starts.map((start, index) => taken.slice(start, starts[index + 1]));
  const kept = runs.flatMap((run) => {
    const { changes, irreversible } = receiptOf(run);
    const standing = undone.has(run[0]?.seq ?? 0) ? [] : changes;
    return [
      ...standing.map(({ action, path }) => `${action} ${workspace.show(path)}`),
      ...irreversible.map(({ what }) => what),
    ];
  });
  await log.append({ type: 'rewind', from, kept: [...new Set(kept)].slice(0, MAX_KEPT) });
}

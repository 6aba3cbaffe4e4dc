import { eventsOf } from '../core/event.ts';
import { receiptOf } from './receipt.ts';
import type { CallScope } from './scope.ts';

const MAX_KEPT = 20;

/** Takes back the message with this `seq` and all after it, noting what those runs did that has not been undone. */
export async function rewindTo(from: number, { log, workspace }: CallScope): Promise<void> {
  const taken = log.events.filter(({ seq }) => seq >= from);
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
  const earlier = eventsOf(taken, 'rewind').flatMap((event) => event.kept);
  await log.append({ type: 'rewind', from, kept: [...new Set([...earlier, ...kept])].slice(0, MAX_KEPT) });
}

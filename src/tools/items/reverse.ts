import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Item, ItemKind, Shelf } from '../../core/shelf.ts';
import type { Reverser, UndoReport } from '../../core/undo.ts';
import { type Edit, labelOf } from './change.ts';

/** A stored format. */
const ItemStep = z.object({
  id: z.string(),
  before: z.object({ state: z.unknown(), createdAt: z.string() }).optional(),
  after: z.unknown().optional(),
});
export type ItemStep = z.infer<typeof ItemStep>;

interface Reversal<State> {
  /** What of a state counts in telling whether it has changed since. Default: all of it. */
  essence?(state: State): unknown;
  /** How an item that still exists is put back to `before`. Default: it gets that very state. */
  restore?(item: Item<State>, before: State, shelf: Shelf<State>): Edit<State> | Promise<Edit<State>>;
  /** Called for each restored item once all are back, to mend a clash with others. Gives what the user should know. */
  settle?(shelf: Shelf<State>, id: string): Promise<string | undefined>;
}

/** The `reverse` of a family whose tools change items of one kind through `change.ts`. */
export function reverseItems<State>(
  kind: ItemKind<State>,
  { essence = (state) => state, restore, settle }: Reversal<State> = {},
): Reverser {
  const parse = (state: unknown): State | undefined => (state === undefined ? undefined : kind.State.parse(state));
  const same = (a: State | undefined, b: State | undefined): boolean =>
    a === undefined || b === undefined ? a === b : isDeepStrictEqual(essence(a), essence(b));

  return async (given, { force, data, keep }) => {
    const shelf = data.shelf(kind);
    const report: Pick<UndoReport, 'reversed' | 'conflicts'> = { reversed: [], conflicts: [] };
    const byItem = new Map<string, ItemStep[]>();
    for (const step of z.array(ItemStep).parse(given)) byItem.set(step.id, [...(byItem.get(step.id) ?? []), step]);

    const done: { id: string; what: string; isRemoved: boolean }[] = [];
    for (const [id, steps] of byItem) {
      const item = await shelf.get(id);
      // Walks back through the run's steps. One that was never carried out fits nowhere, and so does one from before an edit by hand.
      let [reached, walked] = [item?.state, 0];
      for (const step of steps.toReversed()) {
        if (!same(parse(step.after), reached)) continue;
        reached = parse(step.before?.state);
        walked++;
      }
      const first = steps[0]?.before;
      const wanted = parse(first?.state);
      const shown = wanted ?? item?.state;
      if (shown === undefined || same(item?.state, wanted)) continue;
      const what = labelOf(shelf, { id, state: shown });
      const isUntouched = walked > 0 && same(reached, wanted);
      if (!isUntouched && !force) {
        report.conflicts.push({ what, why: item ? 'it has been changed since' : 'it has been deleted since' });
        continue;
      }
      if (!isUntouched && item) await keep(`${kind.name}-${id}.json`, JSON.stringify(item.state, null, 2));
      const edit = item && wanted !== undefined && restore ? await restore(item, wanted, shelf) : { state: wanted };
      if (await shelf.write(id, { ...edit, revision: item?.revision, times: { createdAt: first?.createdAt } })) {
        done.push({ id, what, isRemoved: wanted === undefined });
      } else {
        report.conflicts.push({ what, why: 'it is being changed just now' });
      }
    }
    for (const { id, what, isRemoved } of done) {
      const remark = isRemoved ? undefined : await settle?.(shelf, id);
      report.reversed.push(`${isRemoved ? 'removed' : 'restored'} ${what}${remark ? `, ${remark}` : ''}`);
    }
    return report;
  };
}

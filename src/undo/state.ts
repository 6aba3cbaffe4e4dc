import * as z from 'zod';

/** What a path holds. Null means nothing. */
export const State = z
  .discriminatedUnion('kind', [
    z.object({ kind: z.literal('file'), hash: z.string(), mode: z.number(), size: z.number(), mtime: z.number() }),
    z.object({ kind: z.literal('link'), target: z.string() }),
    z.object({ kind: z.literal('folder'), mode: z.number() }),
    /** A folder whose contents are not saved. `mtime` is 0 for a cache, whose changes are of no interest; `id` survives a move. */
    z.object({ kind: z.literal('left_out'), mtime: z.number(), id: z.string() }),
    /** Equal to no state, not even itself, so undo never overwrites it unasked. */
    z.object({ kind: z.literal('unknown') }),
  ])
  .nullable();
export type State = z.infer<typeof State>;

export const UNKNOWN: State = { kind: 'unknown' };

export const Transition = z.object({ path: z.string(), before: State, after: State });
export type Transition = z.infer<typeof Transition>;

/** What the journal holds for one call's changes to files. This is a stored format. */
export const FileStep = z.object({
  /** Whether the tool named these paths itself, as opposed to their being found by comparing snapshots. */
  exact: z.boolean(),
  endedAt: z.number(),
  transitions: z.array(Transition),
  /** Why these changes may be someone else's, so that only force reverses them. */
  doubt: z.string().optional(),
  /** The folder of the job whose changes will be recorded here once it has ended. */
  job: z.string().optional(),
});
export type FileStep = z.infer<typeof FileStep>;

export const FILES = 'files';

export const LEFT_OUT = 'it is left out of snapshots; install or build it again';

/** Times do not count: a file that was only touched has not changed. */
export function sameState(a: State, b: State): boolean {
  if (a?.kind === 'file' && b?.kind === 'file') return a.hash === b.hash && a.mode === b.mode;
  if (a?.kind === 'link' && b?.kind === 'link') return a.target === b.target;
  if (a?.kind === 'folder' && b?.kind === 'folder') return a.mode === b.mode;
  if (a?.kind === 'left_out' && b?.kind === 'left_out') return a.mtime === b.mtime;
  return a === null && b === null;
}

import { oneLine } from '../core/text.ts';
import { runId } from '../core/undo.ts';
import type { Sessions } from '../store/sessions.ts';
import type { Undo } from '../undo/index.ts';
import type { App } from './contract.ts';
import type { Holding } from './holding.ts';

/** Reverses a run, and says so in its session if that still exists. */
export async function undoLatest(
  { latest, reverse }: Undo,
  sessions: Sessions,
  holding: Holding,
  request: Parameters<App['undo']>[0],
): ReturnType<App['undo']> {
  const run = await latest(request);
  if (!run) return undefined;
  if (!(await sessions.exists(run.sessionId))) return { id: runId(run), report: await reverse(run, request) };
  // Holding the session keeps a run that is still going from being undone, and lets the model hear of it.
  return holding(run.sessionId, request, async (log) => {
    const report = await reverse(run, request);
    const input = log.history.findLast(
      (event) => event.seq <= run.run && event.type === 'input' && event.mode !== 'approved',
    );
    const conflicts = report.conflicts.length || undefined;
    await log.append({ type: 'undo', run: run.run, reversed: report.reversed.slice(0, 20), conflicts });
    return { id: runId(run), request: input?.type === 'input' ? oneLine(input.text, 72) : undefined, report };
  });
}

import { marksOfSession } from '../../app/inheritance.ts';
import type { InheritedMarks } from '../../core/inheritance.ts';
import { head } from '../../core/text.ts';
import { runsOf } from '../../tools/tasks/history.ts';
import type { Running } from './order.ts';

const PREVIOUS_CHARS = 3000;

export type Previous = Pick<InheritedMarks, 'outside' | 'private'> & { text: string; dueAt: string };

/** The latest result, with the marks of the session that wrote it. If that is gone, it may have read anything. */
export async function previousOf({ data, own, task }: Running): Promise<Previous | undefined> {
  const run = (await runsOf(data, task.id)).find(({ state }) => state.outcome === 'done');
  if (!run) return undefined;
  const held = (await marksOfSession(own, run.id)) ?? { outside: 'unknown', private: true };
  const [text, { dueAt }] = [head(run.state.output, PREVIOUS_CHARS), run.state];
  return { text, dueAt, outside: held.outside && "the task's previous result", private: held.private };
}

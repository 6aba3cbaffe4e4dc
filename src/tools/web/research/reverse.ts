import * as z from 'zod';
import type { Reverser } from '../../../core/undo.ts';
import { DOCUMENT } from '../../documents/document.ts';
import { reverseDocuments } from '../../documents/edits.ts';
import type { ItemStep } from '../../items/reverse.ts';

/** A stored format. `id` is that of the work, and so of its report. */
const Started = z.array(z.object({ id: z.string(), name: z.string() }));

/** Cancels research that is still going, and removes a report unless its text has been changed. */
export const reverseResearch: Reverser = async (steps, options) => {
  const cancelled: string[] = [];
  const reports: ItemStep[] = [];
  for (const { id, name } of Started.parse(steps)) {
    if (await options.cancelWork(id)) cancelled.push(`cancelled ${name}`);
    const state = (await options.data.shelf(DOCUMENT).get(id))?.state;
    reports.push({ id, after: state?.version === 1 ? state : undefined });
  }
  const report = await reverseDocuments(reports, options);
  return { ...report, reversed: [...cancelled, ...(report.reversed ?? [])] };
};

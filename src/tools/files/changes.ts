import type { Change } from '../../core/change.ts';
import { isText } from './content.ts';
import type { Entry, PlannedWrite } from './entry.ts';
import { diffHunks } from './hunks.ts';

/** The files of one call share this much diff, but each gets at least the minimum. */
const MAX_DIFF_CHARS = 40_000;
const MIN_DIFF_CHARS = 1000;

function textOf(entry: Entry | undefined): string {
  if (!entry) return '';
  if (entry.kind === 'link') return `[a link to ${entry.target}]\n`;
  return isText(entry.bytes) ? entry.bytes.toString() : `[${entry.bytes.length} bytes that are not UTF-8 text]\n`;
}

function actionOf({ before, after }: PlannedWrite): Change['action'] {
  if (!before) return 'created';
  return after ? 'modified' : 'deleted';
}

/** `writes` as people are shown them. */
export async function describeWrites(writes: PlannedWrite[], signal: AbortSignal): Promise<Change[]> {
  const maxChars = Math.max(MIN_DIFF_CHARS, Math.floor(MAX_DIFF_CHARS / writes.length));
  const changes: Change[] = [];
  for (const write of writes) {
    signal.throwIfAborted();
    const { text } = await diffHunks(textOf(write.before), textOf(write.after), maxChars);
    changes.push({ kind: 'file', action: actionOf(write), path: write.path, diff: text });
  }
  return changes;
}

import { isLoneCall } from '../core/event.ts';
import { byteSize, count, head, tail } from '../core/text.ts';
import type { CallScope } from './scope.ts';

/** Room for the line that says what was left out. */
const NOTICE_CHARS = 200;

/**
 * Fits `text` into `limit` characters by keeping its head and tail, and stores the whole as an artifact.
 * `dropped` counts bytes that were already let go from its middle.
 */
export async function bound(
  text: string,
  { limit, dropped = 0 }: { limit: number; dropped?: number },
  scope: CallScope,
): Promise<{ text: string; artifact?: string }> {
  if (text.length <= limit) return { text };
  const each = Math.floor((limit - NOTICE_CHARS) / 2);
  const [start, end] = [head(text, each), tail(text, each)];
  const artifact = await scope.blobs.put(scope.log.id, Buffer.from(text));
  const missing = text.length - start.length - end.length;
  const amount = dropped > 0 ? byteSize(dropped + missing) : `${count(missing)} characters`;
  // A lone call has no next round in which to read on.
  const reader = !isLoneCall(scope.log.events) && scope.toolbox.permitted.find((tool) => tool.appears === 'cut');
  const advice = reader
    ? ` Read on with ${reader.name} ${JSON.stringify({ id: artifact, offset: start.length })}.`
    : '';
  return { text: `${start}\n[${amount} left out.${advice}]\n${end}`, artifact };
}

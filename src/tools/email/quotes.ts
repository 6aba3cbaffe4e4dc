import type { Email } from 'postal-mime';
import { plural } from '../../core/text.ts';

/** A shorter quote is usually what the next lines answer. */
const MAX_QUOTE_CHARS = 400;
const PREFIX = /^(?:\[[^\]]{0,60}\]\s*)?(\p{L}{1,6})\s?[:：]/u;
const REPLY_PREFIXES = ['re', 'aw', 'sv', 'antw', 'odp', 'r', 'rif', 'res', 'ynt', 'отв', '回复', '答复', '回覆'];
const HEADER_LINE = /^\p{L}[\p{L} ]{0,14}[:：]\s?\S/u;

/** In a forward, what is quoted is the point. */
function isReply({ subject = '', inReplyTo }: Pick<Email, 'subject' | 'inReplyTo'>): boolean {
  const prefix = PREFIX.exec(subject)?.[1]?.toLowerCase();
  return prefix ? REPLY_PREFIXES.includes(prefix) : inReplyTo !== undefined;
}

/** Outlook marks no quoted lines. It starts the history with the earlier mail's headers, in the sender's language. */
function startsHistory(lines: string[], at: number): boolean {
  const block = lines.slice(at, at + 4);
  return block.length === 4 && /\S@\S/.test(block[0] ?? '') && block.every((line) => HEADER_LINE.test(line));
}

function folded(lines: string[]): string[] {
  if (lines.join('\n').length <= MAX_QUOTE_CHARS) return lines;
  return [`[${plural(lines.length, 'quoted line')} folded. To read them, repeat with "quoted":true.]`];
}

/** A reply's text, with its long quotes of earlier mail each replaced by a line. */
export function foldQuotes(text: string, email: Pick<Email, 'subject' | 'inReplyTo'>): string {
  const lines = text.split('\n');
  if (!isReply(email) || lines.every((line) => !line || line.startsWith('>'))) return text;
  const history = lines.findIndex((_, at) => at > 0 && startsHistory(lines, at));
  const runs: string[][] = [];
  for (const line of history < 0 ? lines : lines.slice(0, history)) {
    const run = runs.at(-1);
    if (line.startsWith('>') && run?.[0]?.startsWith('>')) run.push(line);
    else runs.push([line]);
  }
  const own = runs.flatMap((run) => (run[0]?.startsWith('>') ? folded(run) : run));
  return own.concat(history < 0 ? [] : folded(lines.slice(history))).join('\n');
}

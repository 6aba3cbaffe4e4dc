import type { Call } from './model.ts';
import { oneLine } from './text.ts';

const SUMMARY_CHARS = 72;
const VALUE_CHARS = 40;

function shortValues(value: unknown): string[] {
  if (Array.isArray(value)) return [value.flatMap((item) => shortValues(item).slice(0, 1)).join(', ')];
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(shortValues);
  return [String(value)];
}

/** A call's arguments in a few words. Long texts are left to the diff, unless there is nothing else. */
export function callSummary(call: Call): string {
  const [first = '', ...others] = Object.entries(call.arguments).map(([key, value]) =>
    typeof value === 'number' || typeof value === 'boolean' ? `${key}=${value}` : shortValues(value).join(' '),
  );
  const short = others.filter((value) => value.length <= VALUE_CHARS && !value.includes('\n'));
  return oneLine([first, ...short].join('  '), SUMMARY_CHARS);
}

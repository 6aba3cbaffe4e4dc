import type { ParsedTime, TimeOptions } from './resolve.ts';

/**
 * One time, in ISO 8601 or plain English, perhaps followed by an IANA zone. With no zone or offset it is the user's wall
 * time. What could mean two times is refused in words for a model. The libraries load on first use.
 */
export async function parseTime(text: string, options: TimeOptions): Promise<ParsedTime> {
  return (await import('./resolve.ts')).resolveTime(text, options);
}

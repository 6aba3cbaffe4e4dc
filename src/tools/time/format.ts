/** An IANA zone at the end of a text. */
export const NAMED_ZONE = /[ [(]+([a-z]+(?:\/[a-z][\w+-]*){1,2}|utc)[\])]?$/i;

/** The IANA name of a user's zone, which is this machine's where they have set none. */
export const zoneName = (timeZone: string | undefined): string =>
  timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;

function partsOf(
  at: string,
  timeZone: string | undefined,
  options: Intl.DateTimeFormatOptions,
): Partial<Record<Intl.DateTimeFormatPartTypes, string>> {
  const clock = { year: 'numeric', hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
  const parts = new Intl.DateTimeFormat('en-US', { timeZone, ...clock, ...options }).formatToParts(new Date(at));
  return Object.fromEntries(parts.map(({ type, value }) => [type, value]));
}

/** An ISO time as a result says it: "Fri 18 Sep 2026, 14:00 Europe/Oslo". `parseTime` reads this form too. */
export function formatTime(at: string, timeZone: string | undefined): string {
  const it = partsOf(at, timeZone, { weekday: 'short', day: 'numeric', month: 'short' });
  return `${it.weekday} ${it.day} ${it.month} ${it.year}, ${it.hour}:${it.minute} ${zoneName(timeZone)}`;
}

/** What clocks in the zone show at an ISO time: "2026-09-18T14:00". */
export function wallTime(at: string, timeZone: string | undefined): string {
  const it = partsOf(at, timeZone, { day: '2-digit', month: '2-digit' });
  return `${it.year}-${it.month}-${it.day}T${it.hour}:${it.minute}`;
}

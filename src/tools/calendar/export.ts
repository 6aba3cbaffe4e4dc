import type { Calendar } from './calendars.ts';
import type { EventState } from './event.ts';
import { type Component, line, param, paramOf, put, serialize, textLine, withoutParams } from './ics.ts';
import { definitionIn, newCalendar, open, tzidsIn } from './object.ts';

/** One file for a calendar's events, with each zone once. */
export function calendarText({ name, color }: Calendar, events: EventState[]): string {
  const definitions = new Map<string, { definition: Component; meaning: string }>();
  const entries: Component[] = [];
  for (const { raw, zones } of events.toSorted((a, b) => a.span[0] - b.span[0])) {
    const calendar = open(raw);
    const own = calendar.children.filter((it) => it.name !== 'VTIMEZONE');
    for (const tzid of tzidsIn(own)) {
      const definition = definitionIn(calendar, tzid);
      if (!definition) continue;
      // Events from different files can mean different zones by one name, such as "Customized Time Zone".
      const meaning = JSON.stringify(zones.find((it) => it.tzid === tzid)?.zone ?? null);
      let free = tzid;
      for (let copy = 2; (definitions.get(free)?.meaning ?? meaning) !== meaning; copy++) free = `${tzid} ${copy}`;
      if (!definitions.has(free)) definitions.set(free, { definition, meaning });
      if (free === tzid) continue;
      put(definition, textLine('TZID', free));
      for (const it of own.flatMap(({ lines }) => lines))
        if (paramOf(it, 'TZID')?.trim() === tzid) it.params = withoutParams(it, ['TZID']) + param('TZID', free);
    }
    entries.push(...own);
  }
  const file = newCalendar([...[...definitions.values()].map((it) => it.definition), ...entries]);
  file.lines.push(textLine('X-WR-CALNAME', name), ...(color ? [line('X-APPLE-CALENDAR-COLOR', color)] : []));
  return serialize(file);
}

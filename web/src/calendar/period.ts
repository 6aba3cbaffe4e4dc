import { addDays, addMonths, asUtc, written } from './wall.ts';

export type View = 'month' | 'week' | 'agenda';

const AGENDA_DAYS = 30;

/** Days, of which `to` is not shown. */
export interface Period {
  from: string;
  to: string;
  title: string;
}

/** 0 is Sunday. Monday, in a browser that does not know its locale's week. */
export function firstWeekday(): number {
  const locale: Intl.Locale & { getWeekInfo?(): { firstDay: number } } = new Intl.Locale(navigator.language);
  return (locale.getWeekInfo?.().firstDay ?? 1) % 7;
}

const weekOf = (day: string): string => addDays(day, -((asUtc(day).getUTCDay() - firstWeekday() + 7) % 7));

export function periodOf(view: View, day: string): Period {
  if (view === 'month') {
    const from = weekOf(`${day.slice(0, 8)}01`);
    return { from, to: addDays(from, 42), title: written({ month: 'long', year: 'numeric' }).format(asUtc(day)) };
  }
  const from = view === 'week' ? weekOf(day) : day;
  const to = addDays(from, view === 'week' ? 7 : AGENDA_DAYS);
  return { from, to, title: written({ dateStyle: 'medium' }).formatRange(asUtc(from), asUtc(addDays(to, -1))) };
}

export const step = (view: View, day: string, by: 1 | -1): string =>
  view === 'month' ? addMonths(day, by) : addDays(day, by * (view === 'week' ? 7 : AGENDA_DAYS));

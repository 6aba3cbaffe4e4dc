import { type CalendarRef, type EventApi, Calendar as FullCalendar } from '@fullcalendar/react';
import dayGrid from '@fullcalendar/react/daygrid';
import interaction from '@fullcalendar/react/interaction';
import timeGrid from '@fullcalendar/react/timegrid';
import '@fullcalendar/react/skeleton.css';
import { X } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useRef } from 'react';
import { api } from '../api/client.ts';
import { toastError } from '../ui/toast.tsx';
import { changeEvent } from './change.ts';
import { GRID_LOOK } from './grid-look.ts';
import { firstWeekday } from './period.ts';
import { type Calendar, colorOf, type Occurrence, refreshCalendar, spanOf, titleOf } from './queries.ts';
import { addDays, addMinutes, type Span } from './wall.ts';

const PLUGINS = [dayGrid, timeGrid, interaction];
const cross = (): ReactNode => <X />;

/** A click stands for that day, or for an hour from that time. */
function clicked(at: string, allDay: boolean): Span {
  const start = at.slice(0, 16);
  return { allDay, start, end: allDay ? addDays(start, 1) : addMinutes(start, 60) };
}

/** The revision is the one that was on the screen, so a drag never overwrites what has not been seen. */
async function move({ id, allDay, startStr, endStr, extendedProps }: EventApi, revert: () => void): Promise<void> {
  try {
    const event = await api('GET /api/calendar/events/{id}', { params: { id } });
    const changes = { allDay, start: startStr, end: endStr || undefined };
    if (!(await changeEvent({ ...event, revision: extendedProps.revision }, changes))) revert();
  } catch (error) {
    revert();
    toastError(error);
  }
  await refreshCalendar();
}

interface GridProps {
  view: 'month' | 'week';
  day: string;
  zone: string;
  events: Occurrence[];
  calendars: Calendar[];
  onOpen(id: string): void;
  onCreate(span: Span): void;
}

/** The month or the week. It is made anew, by its key, for another view. */
export function Grid({ view, day, zone, events, calendars, onOpen, onCreate }: GridProps): ReactNode {
  const grid = useRef<CalendarRef>(null);
  useEffect(() => grid.current?.getApi().gotoDate(day), [day]);
  const shown = useMemo(
    () =>
      events.map((event) => ({
        id: event.id,
        title: titleOf(event),
        allDay: event.allDay,
        start: event.start,
        end: event.end,
        editable: !event.readOnly,
        color: colorOf(calendars.find(({ id }) => id === event.calendarId)),
        extendedProps: { revision: event.revision },
      })),
    [events, calendars],
  );
  return (
    <FullCalendar
      ref={grid}
      {...GRID_LOOK}
      popoverCloseContent={cross}
      plugins={PLUGINS}
      initialView={view === 'month' ? 'dayGridMonth' : 'timeGridWeek'}
      initialDate={day}
      timeZone={zone}
      locale={navigator.language}
      firstDay={firstWeekday()}
      headerToolbar={false}
      height="100%"
      scrollTime="07:30"
      scrollTimeReset={false}
      slotMinHeight={24}
      eventMinHeight={20}
      slotEventOverlap={false}
      dayMaxEvents={view === 'month' || 4}
      defaultTimedEventDuration="00:00:01"
      nowIndicator
      eventInteractive
      selectable
      selectMinDistance={5}
      events={shown}
      eventClick={({ event }) => onOpen(event.id)}
      eventChange={({ event, revert }) => void move(event, revert)}
      dateClick={({ dateStr, allDay }) => onCreate(clicked(dateStr, allDay))}
      select={({ startStr, endStr, allDay, view }) => {
        view.calendar.unselect();
        onCreate(spanOf({ start: startStr, end: endStr, allDay }));
      }}
    />
  );
}

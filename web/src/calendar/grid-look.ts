import type { CalendarOptions } from '@fullcalendar/react';

const TODAY = 'rounded-full bg-accent font-semibold text-on-accent';
const TINTED = 'bg-[color-mix(in_srgb,var(--fc-event-color)_17%,var(--color-card))]';

/** FullCalendar brings only its layout. All that can be seen of it is set here. */
export const GRID_LOOK: CalendarOptions = {
  viewClass: 'overflow-hidden rounded-xl border bg-card text-xs',
  tableHeaderClass: 'bg-card',
  fillerClass: 'border opacity-50',
  highlightClass: 'bg-accent/15',

  dayHeaderRowClass: 'border',
  dayHeaderAlign: 'center',
  dayHeaderClass: ({ inPopover }) => (inPopover ? 'justify-center border-b' : 'justify-center border'),
  dayHeaderInnerClass: ({ isToday, inPopover, view }) =>
    `my-1.5 whitespace-nowrap px-1.5 max-sm:px-1 py-0.5 text-center font-medium ${isToday && !inPopover && view.type === 'timeGridWeek' ? TODAY : 'text-muted'}`,
  views: {
    timeGridWeek: { dayHeaderContent: (day) => (day.inPopover ? day.text : `${day.weekdayText} ${day.dayNumberText}`) },
  },
  dayHeaderDividerClass: 'border-b',
  dayRowClass: 'border',
  dayCellClass: ({ isOther, inPopover }) => (inPopover ? '' : `border ${isOther ? 'bg-page' : ''}`),
  dayCellTopClass: 'flex min-h-0.5 justify-center',
  dayCellTopInnerClass: ({ isToday, isOther }) =>
    `my-1 grid h-5.5 min-w-5.5 place-items-center px-1 ${isToday ? TODAY : isOther ? 'text-muted' : 'font-medium'}`,
  dayCellInnerClass: ({ inPopover }) => (inPopover ? 'max-h-80 overflow-y-auto p-2' : ''),
  dayCellBottomClass: 'min-h-0.5',

  eventClass: '-outline-offset-2 cursor-pointer',
  listItemEventClass: 'mx-0.5 mb-px items-center rounded-md hover:bg-hover',
  listItemEventBeforeClass: ({ isNarrow }) =>
    `shrink-0 rounded-full bg-(--fc-event-color) ${isNarrow ? 'h-3 w-0.5' : 'ms-1 size-1.5'}`,
  listItemEventInnerClass: 'flex min-w-0 items-center gap-1 overflow-hidden whitespace-nowrap px-1 py-0.5',
  listItemEventTimeClass: ({ isNarrow }) => (isNarrow ? 'hidden' : 'shrink-0 text-muted'),
  listItemEventTitleClass: 'overflow-hidden font-medium sm:text-ellipsis',
  blockEventClass: `${TINTED} border-(--fc-event-color)`,
  rowEventClass: ({ isStart, isEnd }) =>
    `mb-px ${isStart ? 'ms-0.5 rounded-s-md border-s-3' : ''} ${isEnd ? 'me-0.5 rounded-e-md' : ''}`,
  rowEventInnerClass: 'flex items-center gap-1 overflow-hidden whitespace-nowrap px-1.5 py-0.5 max-sm:px-0.5',
  rowEventTimeClass: ({ isNarrow }) => (isNarrow ? 'hidden' : 'shrink-0'),
  rowEventTitleClass: 'overflow-hidden font-medium sm:text-ellipsis',
  columnEventClass: ({ isStart, isEnd }) =>
    `border-s-3 ring ring-card ${isStart ? 'rounded-t-md' : ''} ${isEnd ? 'mb-px rounded-b-md' : ''}`,
  columnEventInnerClass: ({ isShort }) =>
    `flex overflow-hidden px-1.5 max-sm:px-0.5 ${isShort ? 'items-center gap-1 whitespace-nowrap' : 'flex-col py-1'}`,
  columnEventTitleClass: 'overflow-hidden font-medium max-sm:wrap-anywhere max-sm:text-[0.6875rem] sm:text-ellipsis',
  columnEventTimeClass: ({ isShort, isNarrow }) =>
    isShort || isNarrow ? 'hidden' : 'order-1 shrink-0 truncate text-[0.6875rem]',

  rowEventAfterClass: ({ isEndResizable }) => (isEndResizable ? 'absolute inset-y-0 -end-1 w-2' : ''),
  columnEventAfterClass: ({ isEndResizable }) => (isEndResizable ? 'absolute inset-x-0 -bottom-1 h-2' : ''),

  popoverClass: 'w-64 rounded-xl border bg-card text-xs shadow-float',
  popoverCloseClass: 'absolute end-1 top-1 rounded-md p-1 text-muted hover:bg-hover',
  rowMoreLinkClass: 'mx-0.5 cursor-pointer rounded-md px-1 py-0.5 font-medium text-muted hover:bg-hover',
  columnMoreLinkClass: 'cursor-pointer rounded-md bg-hover p-0.5 ring ring-card',
  moreLinkInnerClass: 'truncate',

  dayLaneClass: ({ isToday }) => `border ${isToday ? 'bg-accent/4' : ''}`,
  dayLaneInnerClass: 'mx-0.5',
  slotLaneClass: ({ isMinor }) => `border ${isMinor ? 'border-transparent' : ''}`,
  slotHeaderClass: 'justify-end border border-transparent',
  slotHeaderInnerClass: 'px-1.5 py-0.5 text-[0.6875rem] text-muted',
  slotHeaderDividerClass: 'border-e',
  allDayHeaderClass: 'items-center justify-end',
  allDayHeaderInnerClass: 'px-1.5 py-1 text-[0.6875rem] text-muted',
  allDayDividerClass: 'border-b',
  nowIndicatorLineClass: 'border-danger border-t-2',
};

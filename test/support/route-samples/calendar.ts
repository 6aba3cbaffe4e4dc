export default async (owner) => {
  const { event } = await owner.call('POST /api/calendar/events', {
    title: 'PRIVATE event',
    start: '2026-09-18T14:00',
  });
  return {
    ids: { calendar: event.id },
    inputs: {
      'POST /api/calendar/calendars': { name: 'Mine' },
      'PATCH /api/calendar/calendars/{id}': { name: 'Taken' },
      'POST /api/calendar/events': { title: 'Mine', start: '2026-09-18T14:00', calendarId: event.calendarId },
      'PATCH /api/calendar/events/{id}': { revision: event.revision, title: 'Taken' },
      'POST /api/calendar/import': new TextEncoder().encode('Mine'),
    },
    reads: ['calendar/calendars', 'calendar/events?start=2026-09-01&end=2026-10-01', `calendar/events/${event.id}`],
  };
};

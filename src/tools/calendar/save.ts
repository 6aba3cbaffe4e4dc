import { destinationOf } from '../../core/delivery.ts';
import { Conflict } from '../../core/errors.ts';
import type { UserData } from '../../core/shelf.ts';
import { accountsOf, type Reach } from '../accounts/access.ts';
import { type SyncOptions, type SyncReport, sync } from '../dav/sync.ts';
import { type Actor, type Changed, changeItem, createItem, deleteItem } from '../items/change.ts';
import { type Found, foundIn, type Named } from './agenda.ts';
import { alarmRouteOf, routeAlarms } from './alarm-route.ts';
import { calendarsOf, ensureStored } from './calendars.ts';
import { EVENT, type EventState } from './event.ts';
import type { Plan } from './plan.ts';
import { EVENTS } from './synced.ts';

export const syncCalendars = (
  reach: Reach & { signal?: AbortSignal },
  when: SyncOptions['when'],
  { quiet = false } = {},
): Promise<SyncReport> => sync(EVENTS, reach, { when, quiet, signal: reach.signal });

/** Whom a server may mail when an event in one of its calendars changes: everyone in it but the user. */
export async function notifiedOf(data: UserData, states: (EventState | undefined)[]): Promise<string[]> {
  const synced = (await calendarsOf(data)).flatMap(({ id, account }) => (account === null ? [] : id));
  const own = (await accountsOf({ data })).flatMap(({ state }) => [
    state.address.toLowerCase(),
    state.login.toLowerCase(),
  ]);
  const entries = states.flatMap((state) => (state && synced.includes(state.collection) ? state.entries : []));
  const people = entries.flatMap(({ attendees, organizer }) => (attendees.length > 0 ? [organizer, ...attendees] : []));
  return [...new Set(people)].filter((address) => address && !own.includes(address));
}

export function expectRevision({ event }: Pick<Found, 'event'>, revision = event.revision): void {
  if (event.revision !== revision)
    throw new Conflict('The event has been changed elsewhere since it was read, so nothing was saved. Read it again.');
}

export interface Saved {
  changed: Changed<EventState>[];
  /** What was created or changed, as it was stored. */
  shown: Found | undefined;
  sync: SyncReport;
}

const alarmsIn = ({ entries }: EventState): string => [...new Set(entries.flatMap((it) => it.alarms))].sort().join();

/** The new part of a series is stored before the old part is ended, so that a crash between them loses nothing. */
export async function save(reach: Reach, plan: Plan, named?: Named, actor?: Actor): Promise<Saved> {
  const { data } = reach;
  const shelf = data.shelf(EVENT);
  for (const state of [plan.kept, plan.added]) if (state) await ensureStored(data, state.collection);
  const created = plan.added && (await createItem(shelf, { state: plan.added }, actor));
  const replace = ({ event }: Named) =>
    changeItem(
      shelf,
      event.id,
      (now) => {
        expectRevision({ event: now }, event.revision);
        return { state: plan.kept };
      },
      actor,
    ).catch(async (error: unknown) => {
      if (created) await deleteItem(shelf, created.id, actor);
      throw error;
    });
  const replaced = named && (await replace(named));
  const stored = (created ?? replaced)?.after;
  if (stored) {
    const isAsBefore = named && alarmsIn(stored.state) === alarmsIn(named.event.state);
    const to = isAsBefore ? await alarmRouteOf(data, named.event.id) : destinationOf(reach.outside.surface);
    await routeAlarms(data, stored.id, to);
  }
  const report = await syncCalendars(reach, 'changed');
  // A server may write the event again in its own way, which gives it a new revision.
  const latest = stored && ((await shelf.get(stored.id)) ?? stored);
  const shown = latest && (await foundIn(data, report.conflicts.length > 0 ? stored : latest, plan.slot));
  return { changed: [replaced, created].flatMap((it) => it ?? []), shown, sync: report };
}

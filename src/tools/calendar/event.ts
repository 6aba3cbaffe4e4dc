import { createHash } from 'node:crypto';
import * as z from 'zod';
import type { Item, ItemKind } from '../../core/shelf.ts';
import { Resource } from '../dav/resource.ts';
import { Rule } from './rule.ts';
import { monthOf, yearOf } from './wall.ts';
import { Zone } from './zone.ts';

/** With no `tzid`, or one that is not known, it is that wall time wherever the user is. */
const Time = z.object({ wall: z.number(), isDate: z.boolean(), tzid: z.string().optional() });
export type Time = z.infer<typeof Time>;

/** In milliseconds: first on the clock, then in real time. */
const Length = z.object({ wall: z.number(), exact: z.number() });
export type Length = z.infer<typeof Length>;

/** One VEVENT. */
const Entry = z.object({
  title: z.string(),
  location: z.string(),
  description: z.string(),
  start: Time,
  length: Length,
  isCancelled: z.boolean(),
  /** Minutes before the start. */
  alarms: z.array(z.number()),
  /** Those of `alarms` that name an instant. They are counted from the start as it is for someone in UTC. */
  fixedAlarms: z.array(z.number()).optional(),
  attendees: z.array(z.string()),
  organizer: z.string(),
  /** The occurrence that it stands in for, and whether for the later ones too. */
  replaces: z.object({ time: Time, andFollowing: z.boolean() }).optional(),
});
export type Entry = z.infer<typeof Entry>;

const Recurrence = z.object({
  rrule: z.string(),
  rules: z.array(Rule),
  excludedRules: z.array(Rule),
  added: z.array(z.object({ time: Time, length: Length.optional() })),
  excluded: z.array(Time),
  /** Why a rule is left out. */
  problem: z.string().optional(),
});
export type Recurrence = z.infer<typeof Recurrence>;

/** One UID. What `raw` says is kept beside it, so that listing parses nothing. A stored format. */
const Event = Resource.extend({
  /** The series' own entry comes first, unless the user was invited only to some occurrences. */
  entries: z.tuple([Entry], Entry),
  recurrence: Recurrence.optional(),
  zones: z.array(z.object({ tzid: z.string(), zone: Zone })),
  /** Every occurrence is between these instants, in any zone. */
  span: z.tuple([z.number(), z.number()]),
});
export type EventState = z.infer<typeof Event>;
export type Event = Item<EventState>;
export type Series = Pick<EventState, 'entries' | 'recurrence' | 'zones'>;

export const isSeries = ({ entries, recurrence }: Series): boolean => entries.length > 1 || recurrence !== undefined;
export const titleOf = ({ title }: Pick<Entry, 'title'>): string => (title.trim() ? title : '(No title)');

const numbered = (prefix: string, from: number, to: number): string[] =>
  Array.from({ length: to - from + 1 }, (_, index) => `${prefix}:${from + index}`);

/** Tags are the index for ranges. An event has those of its months, or if it is long its years, or else `always`. */
export function periodTags([from, to]: EventState['span']): Record<'months' | 'years' | 'always', string[]> {
  const [months, years] = [monthOf(to) - monthOf(from), yearOf(to) - yearOf(from)];
  return {
    months: months > 24 ? [] : numbered('month', monthOf(from), monthOf(to)),
    years: years > 24 ? [] : numbered('year', yearOf(from), yearOf(to)),
    always: ['always'],
  };
}

export const uidTag = (uid: string): string => `uid:${createHash('sha256').update(uid).digest('base64url')}`;
export const calendarTag = (id: string): string => `in:${id}`;

export const EVENT: ItemKind<EventState> = {
  name: 'event',
  State: Event,
  title: ({ entries }) => titleOf(entries[0]),
  text: ({ entries }) => [...new Set(entries.flatMap((it) => [it.title, it.location, it.description]))].join('\n'),
  tags: ({ span, uid, collection }) => [
    ...(Object.values(periodTags(span)).find((tags) => tags.length > 0) ?? []),
    uidTag(uid),
    calendarTag(collection),
  ],
};

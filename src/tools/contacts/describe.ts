import type { Item } from '../../core/shelf.ts';
import { head, oneLine } from '../../core/text.ts';
import type { SyncReport } from '../dav/sync.ts';
import { type Contact, type Labelled, LISTS, nameOf } from './contact.ts';

export const SINGULAR = { emails: 'email', phones: 'phone', addresses: 'address', urls: 'url' } as const;
const SHOWN_VALUES = 10;

export const valuesOf = (list: Labelled[]): string =>
  list.map(({ value, label }) => `${oneLine(value, 300)}${label && ` (${oneLine(label, 40)})`}`).join(', ');

export function headline({ id, state }: Item<Contact>): string {
  const { organization, emails, phones } = state;
  const name = `${oneLine(nameOf(state), 100)}${state.nickname && ` "${oneLine(state.nickname, 40)}"`} (id ${id})`;
  const ways = [emails, phones].map((list) => valuesOf(list.slice(0, SHOWN_VALUES)));
  return [name, oneLine(organization, 80), ways[0] || 'no email', ways[1]].filter(Boolean).join('; ');
}

export function wholeText(contact: Contact): string {
  const { nickname, organization, title, birthday, note } = contact;
  const lists = LISTS.map((field) => [SINGULAR[field], valuesOf(contact[field])]);
  return [['name', nameOf(contact)], ...lists, ...Object.entries({ nickname, organization, title, birthday, note })]
    .flatMap(([field, text]) => (text ? `${field}: ${text}` : []))
    .join('\n');
}

export function dataOf({ id, state }: Item<Contact>): Record<string, unknown> {
  const values = (list: Labelled[]): string[] => list.slice(0, SHOWN_VALUES).map(({ value }) => head(value, 300));
  return {
    id,
    name: head(nameOf(state), 300),
    organization: head(state.organization, 300),
    emails: values(state.emails),
    phones: values(state.phones),
  };
}

export const remarksOf = (...reports: SyncReport[]): string =>
  [...reports.flatMap(({ conflicts }) => conflicts), ...(reports.at(-1)?.problems ?? [])].join('\n');

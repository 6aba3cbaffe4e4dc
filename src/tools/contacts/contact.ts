import * as z from 'zod';
import type { ItemKind } from '../../core/shelf.ts';
import { Resource } from '../dav/resource.ts';

export const Labelled = z.object({ value: z.string(), label: z.string().describe('Such as "work", or empty.') });
export type Labelled = z.infer<typeof Labelled>;

/** What Quiver shows of a card. In each list the preferred comes first. */
export const Fields = z.object({
  name: z.string(),
  nickname: z.string(),
  organization: z.string(),
  title: z.string(),
  birthday: z.string().describe('`1980-03-22`, or `--03-22` without the year.'),
  note: z.string(),
  emails: z.array(Labelled),
  phones: z.array(Labelled),
  addresses: z.array(Labelled),
  urls: z.array(Labelled),
});
export type Fields = z.infer<typeof Fields>;

export const TEXTS = ['name', 'nickname', 'organization', 'title', 'birthday', 'note'] as const;
export const LISTS = ['emails', 'phones', 'addresses', 'urls'] as const;

/** A stored format. A group's card is synced and exported, but not shown. */
const Contact = Resource.extend({ ...Fields.shape, isGroup: z.boolean() });
export type Contact = z.infer<typeof Contact>;

export const PERSON = 'person';

export const nameOf = ({ name, nickname, organization, emails, phones }: Fields): string =>
  name || nickname || organization || emails[0]?.value || phones[0]?.value || 'No name';

export const digitsOf = (phone: string): string => phone.replace(/\D/g, '');

export const CONTACT: ItemKind<Contact> = {
  name: 'contact',
  State: Contact,
  title: nameOf,
  text: (it) =>
    [
      ...TEXTS.map((field) => it[field]),
      ...LISTS.flatMap((field) => it[field].map(({ value }) => value)),
      // So that a number is found without its spaces, and without its country or area code.
      ...it.phones.flatMap(({ value }) => [20, 11, 10, 9, 8, 7].map((length) => digitsOf(value).slice(-length))),
    ].join('\n'),
  tags: ({ isGroup }) => (isGroup ? [] : [PERSON]),
};

import type { Address } from 'postal-mime';
import type { ItemRef } from '../../core/item.ts';
import { oneLine } from '../../core/text.ts';
import { isoTime, type Message } from './imap/message.ts';

export const DONE = '$Done';

export interface Person {
  name: string;
  address: string;
}

/** What a list and a reader both show of a message. */
export interface Heading {
  id: string;
  account: string;
  folder: string;
  from: Person;
  to: Person[];
  subject: string;
  date: string;
  unread: boolean;
  flagged: boolean;
  answered: boolean;
  done: boolean;
}

export const personOf = ({ name = '', address = '' }: { name?: string; address?: string } = {}): Person => ({
  name: oneLine(name, 200),
  address: oneLine(address, 320),
});

export const peopleIn = (addresses: Address[] = []): Person[] =>
  addresses.flatMap((it) => (it.group ?? [it]).map(personOf));

/** A name that could pass for an address is quoted, so that the real one stands out. */
export function shownPerson({ name, address }: Person): string {
  if (!name || !address || name === address) return address || name || '(unknown)';
  return `${/[<>@,"]/.test(name) ? JSON.stringify(name) : name} <${address}>`;
}

export const shownSubject = (subject: string | undefined, length = 150): string =>
  oneLine(subject ?? '', length) || '(no subject)';

export const stateOf = (flags = new Set<string>()): Pick<Heading, 'unread' | 'flagged' | 'answered' | 'done'> => ({
  unread: !flags.has('\\Seen'),
  flagged: flags.has('\\Flagged'),
  answered: flags.has('\\Answered'),
  done: flags.has(DONE),
});

export const stateWords = (heading: Heading): string[] =>
  (['unread', 'flagged', 'answered', 'done'] as const).filter((word) => heading[word]);

/** The sender's date, or where that is missing or unreadable the server's. */
export const dateOf = (sent: Date | string | undefined, received: Date | string | undefined): string =>
  isoTime(sent && !Number.isNaN(new Date(sent).getTime()) ? sent : received);

export const headingOf = ({ handle, account, folder, flags, received, email }: Message): Heading => ({
  id: handle,
  account: account.id,
  folder,
  from: peopleIn(email.from && [email.from])[0] ?? personOf(),
  to: peopleIn(email.to),
  subject: oneLine(email.subject ?? '', 1000),
  date: dateOf(email.date, received),
  ...stateOf(flags),
});

export const mailRef = (id: string, subject: string): ItemRef => ({
  kind: 'mail',
  id,
  title: shownSubject(subject, 80),
});

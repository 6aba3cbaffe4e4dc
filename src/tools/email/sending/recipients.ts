import { domainToASCII } from 'node:url';
import { UsageError } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';

export interface Person {
  name: string;
  address: string;
}

const LOCAL_PART = /^[^\s@<>()[\]\\,;:"\p{C}]{1,64}$/u;
const DOMAIN = /^(?=.{1,253}$)[a-z\d-]+(\.[a-z\d-]+)+$/;
const ENTRIES = /(?:"[^"]*"|[^,;])+/g;
const NAMED = /^(?:"([^"]*)"\s*|([^"<>@]*))<([^<>]*)>$/;

/** The address as it is sent and shown, with its domain in ASCII so that a look-alike shows. Undefined for anything else. */
export function addressIn(text: string): string | undefined {
  const [local = '', domain = '', ...rest] = text.trim().split('@');
  const ascii = /^[\p{L}\p{M}\p{N}.-]+$/u.test(domain) ? domainToASCII(domain) : '';
  return rest.length === 0 && LOCAL_PART.test(local) && DOMAIN.test(ascii) ? `${local}@${ascii}` : undefined;
}

/** A name may be a stranger's, and one that looks like an address would mislead. */
export function personOf(name: string, address: string): Person {
  return { name: name.includes('@') ? '' : oneLine(name.replace(/["\\<>\p{Cf}]/gu, ''), 100), address };
}

/**
 * Reads `a@example.org, Name <b@example.org>`. Mail libraries make the best of anything, and so drop a bare name or a
 * second address without a word; here each entry must be exactly one address.
 */
export function parsePeople(text: string): Person[] {
  const entries = (text.match(ENTRIES) ?? []).map((entry) => entry.trim()).filter(Boolean);
  return entries.map((entry) => {
    const [, quoted, bare, inBrackets] = NAMED.exec(entry) ?? [];
    const address = /\p{Cc}/u.test(entry) ? undefined : addressIn(inBrackets ?? entry);
    if (address) return personOf(quoted ?? bare ?? '', address);
    throw new NoAddress(`"${oneLine(entry, 80)}" is not a mail address.`);
  });
}

export class NoAddress extends UsageError {}

export function formatPeople(people: Person[]): string {
  const format = ({ name, address }: Person): string =>
    name ? `${/[,;]/.test(name) ? `"${name}"` : name} <${address}>` : address;
  return people.map(format).join(', ');
}

export const keyOf = ({ address }: Pick<Person, 'address'>): string => address.toLowerCase();

/** Each address once, and none of `except`. */
export function distinct(people: Person[], except: Pick<Person, 'address'>[] = []): Person[] {
  const seen = new Set(except.map(keyOf));
  return people.filter((person) => !seen.has(keyOf(person)) && seen.add(keyOf(person)));
}

import { UsageError } from '../../core/errors.ts';
import { folded, joined, oneLine, plural } from '../../core/text.ts';
import type { ToolContext, ToolResult } from '../../core/tool.ts';
import { sync } from '../dav/sync.ts';
import { refOf } from '../items/find.ts';
import { browse, CONTACTS } from './book.ts';
import { CONTACT, type Contact, nameOf } from './contact.ts';
import { type Correspondent, correspondents } from './correspondents.ts';
import { dataOf, headline, remarksOf } from './describe.ts';
import { fits, wordsOf } from './matching.ts';

const SEARCHED = 200;
const SHOWN = 10;

const namesOf = (it: Contact): string => [nameOf(it), it.nickname, ...it.emails.map(({ value }) => value)].join(' ');

function lineOf({ address, name, sent, received }: Correspondent): string {
  const history =
    sent > 0
      ? `the user sent ${plural(sent, 'mail')} to it`
      : `${plural(received, 'mail')} came from it; the user never wrote to it`;
  return `${address}: ${history}${name && `; goes by ${JSON.stringify(name.replaceAll('@', ' at '))}`}`;
}

function section(heading: string, lines: string[]): string {
  const rest = lines.length > SHOWN ? ['and more; give a fuller name'] : [];
  return lines.length > 0 ? [heading, ...lines.slice(0, SHOWN), ...rest].join('\n- ') : '';
}

export async function resolveContact(given: string, context: ToolContext): Promise<ToolResult> {
  const { data, signal } = context;
  const name = oneLine(given, 200);
  if (wordsOf(name).length === 0) throw new UsageError('Give the name of the person to look up.');
  const report = await sync(CONTACTS, context, { when: 'stale', signal });
  const { contacts: hits } = await browse(data, { words: name, limit: SEARCHED, offset: 0 });
  const contacts = hits.filter(({ state }) => fits(name, namesOf(state)));
  const related = contacts.length > 0 ? [] : hits;

  // A full name that the address book answers needs no stranger's text beside it.
  const isSettled =
    wordsOf(name).length > 1 &&
    contacts.some(({ state }) => state.emails.length > 0 && folded(nameOf(state)) === folded(name));
  const mail = isSettled ? { people: [], problems: [] } : await correspondents(name, context);
  const known = new Set(hits.flatMap(({ state }) => state.emails.map(({ value }) => value.toLowerCase())));
  const people = mail.people.filter(({ address }) => !known.has(address.toLowerCase()));

  const matches = contacts.length + related.length + people.length;
  const addresses = people.length + contacts.reduce((sum, { state }) => sum + state.emails.length, 0);
  const names = [...contacts.map(({ state }) => namesOf(state)), ...people.map((it) => `${it.name} ${it.address}`)];
  const isNamed = names.some((it) => wordsOf(name).every((word) => wordsOf(it).includes(word)));
  const advice =
    matches === 0
      ? `Nobody called "${name}" was found. Ask the user for the address; do not make one up.`
      : matches > 1 || addresses > 1
        ? 'There are several. Unless the user has said which, ask; do not guess.'
        : isNamed
          ? ''
          : `That is not exactly "${name}". Unless it is clearly who the user means, ask before writing to them.`;
  const shown = [...contacts, ...related].slice(0, SHOWN);
  return {
    text: joined(
      section('In the address book:', contacts.map(headline)),
      section('In the address book under other names, but their details match:', related.map(headline)),
      section('NOT in the address book, only in past mail, where a sender can claim any name:', people.map(lineOf)),
      advice,
      remarksOf(report),
      ...mail.problems,
    ),
    data: { contacts: shown.map(dataOf), fromMail: people.slice(0, SHOWN) },
    items: shown.map((contact) => refOf(data.shelf(CONTACT), contact)),
    marks: people.length > 0 ? ['private', 'outside'] : ['private'],
  };
}

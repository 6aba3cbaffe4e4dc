/** Changing a vCard. Only the lines of what has changed are touched. */
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../../core/errors.ts';
import { count, oneLine } from '../../core/text.ts';
import { fieldsOf, LIST_PROPERTIES, listIn, named, textIn } from './card.ts';
import { type Fields, type Labelled, LISTS, nameOf, TEXTS } from './contact.ts';
import { MAX_FIELD_CHARS, MAX_NOTE_CHARS, MAX_VALUES } from './limits.ts';
import { escaped, type Line, parse, property, serialize } from './vcard.ts';

const TEXT_PROPERTIES = {
  name: 'FN',
  nickname: 'NICKNAME',
  organization: 'ORG',
  title: 'TITLE',
  birthday: 'BDAY',
  note: 'NOTE',
};
const TYPES: Record<string, string> = { home: 'HOME', work: 'WORK', mobile: 'CELL', fax: 'FAX', pager: 'PAGER' };

const tidy = (text: string): string =>
  text
    .toWellFormed()
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .trim();

function isBirthday(text: string): boolean {
  const date = text.replace(/^--/, '2000-');
  return /^\d{4}-\d\d-\d\d$/.test(date) && new Date(date).toJSON()?.startsWith(date) === true;
}

/** Only what is being written is checked, so an odd value from elsewhere does not stand in the way of another edit. */
function checked(name: string, value: string): string {
  const limit = name === 'NOTE' ? MAX_NOTE_CHARS : MAX_FIELD_CHARS;
  const quoted = `"${oneLine(value, 80)}"`;
  if (value.length > limit) throw new UsageError(`${quoted} is longer than ${count(limit)} characters.`);
  if (name === 'EMAIL' && !/^[^\s@<>,;]+@[^\s@<>,;]+$/.test(value))
    throw new UsageError(`${quoted} is not one mail address, such as name@example.org.`);
  if (name === 'BDAY' && !isBirthday(value))
    throw new UsageError(`${quoted} is not a birthday such as 1980-03-22, or --03-22 without the year.`);
  if (name === 'ADR') return `;;${escaped(value)};;;;`;
  return name === 'URL' && !/[\\\n]/.test(value)
    ? value
    : escaped(name === 'NOTE' ? value : value.replace(/\s+/g, ' '));
}

/** With the labels and the like that Apple's programs keep beside a line. */
function without(lines: Line[], gone: Line[]): Line[] {
  const groups = new Set(gone.map(({ group }) => group).filter(Boolean));
  return lines.filter((line) => !gone.includes(line) && !(groups.has(line.group) && line.name.startsWith('X-AB')));
}

export function withValue(lines: Line[], name: string, value: string): Line[] {
  const old = name === 'NOTE' ? named(lines, name) : named(lines, name).slice(0, 1);
  return [...without(lines, old), ...(value ? [property(name, value)] : [])];
}

function structuredName(name: string): string {
  const [, before, after] = /^([^,]+),(.+)$/.exec(name) ?? [];
  const words = name.split(/\s+/);
  const parts = after ? [before, after] : [words.length > 1 ? words.pop() : '', words.join(' ')];
  return `${parts.map((part) => escaped(part?.trim() ?? '')).join(';')};;;`;
}

function labelled(line: Line, label: string, lines: Line[]): Line[] {
  const types = label.toLowerCase().split(' ').filter(Boolean);
  if (types.every((type) => Object.hasOwn(TYPES, type)))
    return [{ ...line, parameters: types.map((type) => `TYPE=${TYPES[type]}`) }];
  let number = 1;
  while (lines.some(({ group }) => group.toLowerCase() === `item${number}`)) number++;
  return [line, property('X-ABLABEL', checked('X-ABLABEL', label))].map((it) => ({ ...it, group: `item${number}` }));
}

function withList(lines: Line[], name: string, given: Labelled[]): Line[] {
  if (given.length > MAX_VALUES) throw new UsageError(`A contact can have at most ${MAX_VALUES} values of a kind.`);
  const old = listIn(lines, name);
  const take = (fits: (it: Labelled) => boolean): Line | undefined =>
    old.some(fits) ? old.splice(old.findIndex(fits), 1)[0]?.line : undefined;
  const wanted = given
    .map(({ value, label }) => ({ value: tidy(value), label: tidy(label) }))
    .filter(({ value }) => value);
  const fresh = wanted.filter(({ value, label }) => !take((it) => it.value === value && it.label === label));
  let next = lines;
  for (const { value, label } of fresh) {
    const relabelled = take((it) => it.value === value);
    const replaced = relabelled ? undefined : take((it) => it.label === label);
    if (replaced) {
      const parameters = replaced.parameters.filter((it) => !/^(VALUE|LABEL|GEO)=/i.test(it));
      next = next.with(next.indexOf(replaced), { ...replaced, parameters, value: checked(name, value) });
    } else {
      next = without(next, relabelled ? [relabelled] : []);
      next.push(...labelled(property(name, relabelled?.value ?? checked(name, value)), label, next));
    }
  }
  return without(
    next,
    old.map(({ line }) => line),
  );
}

/** With what servers insist on. */
export function completed(lines: Line[], uid: string): Line[] {
  let next = textIn(lines, 'UID') === uid ? lines : withValue(lines, 'UID', escaped(uid));
  if (!textIn(next, 'FN')) next = withValue(next, 'FN', escaped(nameOf(fieldsOf(next))));
  return named(next, 'N').length > 0 || textIn(next, 'VERSION') === '4.0' ? next : [...next, property('N', ';;;;')];
}

export const isBlank = (fields: Fields): boolean => [...TEXTS, ...LISTS].every((field) => fields[field].length === 0);

/** What is left out stays as it is, and a blank clears. Without `raw` it makes a new card. */
export function edited(raw: string | undefined, changes: Partial<Fields>): string {
  const original = raw ? parse(raw) : [property('VERSION', '3.0')];
  const before = fieldsOf(original);
  let lines = original;
  for (const field of TEXTS) {
    const [name, given] = [TEXT_PROPERTIES[field], changes[field]];
    if (given === undefined || tidy(given) === before[field]) continue;
    const text = tidy(given);
    lines = withValue(lines, name, text && checked(name, text));
    if (field === 'name') lines = withValue(lines, 'N', text && structuredName(text));
  }
  for (const field of LISTS) {
    const given = changes[field];
    if (given && !isDeepStrictEqual(given, before[field])) lines = withList(lines, LIST_PROPERTIES[field], given);
  }
  if (raw && isDeepStrictEqual(fieldsOf(lines), before)) return raw;
  if (isBlank(fieldsOf(lines))) throw new UsageError('A contact needs a name, a mail address or a phone number.');
  const stamped = withValue(lines, 'REV', new Date().toISOString().replace(/[-:]|\.\d+/g, ''));
  return serialize(completed(stamped, textIn(lines, 'UID') || randomUUID()));
}

export function conflictCopy(raw: string): string {
  const lines = parse(raw);
  const name = escaped(`${nameOf(fieldsOf(lines))} (conflicting copy)`);
  return serialize(completed(withValue(lines, 'FN', name), randomUUID()));
}

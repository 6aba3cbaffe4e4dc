/** What a call of `manage_contact` asks to change. Small models fill the arguments that they do not need with blanks, so a blank never clears anything. */
import { UsageError } from '../../core/errors.ts';
import { folded, joined, oneLine } from '../../core/text.ts';
import type { Changes } from './book.ts';
import { digitsOf, type Fields, type Labelled, LISTS, TEXTS } from './contact.ts';
import { SINGULAR, valuesOf } from './describe.ts';
import type { Input } from './input.ts';

type List = (typeof LISTS)[number];

const keyOf = (field: List, value: string): string => (field === 'phones' && digitsOf(value)) || folded(value);

function givenFor(field: List, input: Input): string[] {
  const { email = '', emails = [], phone = '', phones = [], address = '', url = '' } = input;
  const all = {
    emails: [...email.split(/[,;]/), ...emails],
    phones: [phone, ...phones],
    addresses: [address],
    urls: [url],
  };
  return [...new Set(all[field].map((it) => it.trim()).filter(Boolean))];
}

function listAfter(field: List, old: Labelled[], input: Input, removed: Set<string>): Labelled[] {
  const kept = old.filter(({ value }) => {
    const names = (input.remove ?? []).filter(
      (it) => [field, SINGULAR[field]].some((name) => name === folded(it)) || keyOf(field, it) === keyOf(field, value),
    );
    for (const name of names) removed.add(name);
    return names.length === 0;
  });
  const given = givenFor(field, input);
  const isGiven = ({ value }: Labelled): boolean => given.some((it) => keyOf(field, it) === keyOf(field, value));
  const label = input.label?.trim() ?? '';
  const fresh = given.filter((it) => !kept.some(({ value }) => keyOf(field, it) === keyOf(field, value)));
  if (fresh.length === 0) return kept.map((it) => (label && isGiven(it) ? { ...it, label } : it));

  const adds = input.keep || kept.length < old.length;
  const [replaced, another] = adds ? [] : kept.filter((it) => !isGiven(it) && (!label || it.label === label));
  if (another)
    throw new UsageError(
      `The contact has several ${field}: ${valuesOf(old)}. To replace one, also give it in remove. To add one, set keep to true.`,
    );
  const added = fresh.map((value, index) => ({ value, label: label || (index === 0 && replaced?.label) || '' }));
  return [...kept.filter((it) => it !== replaced), ...added];
}

export function changesFor(input: Input, old: Fields | undefined): Changes {
  const changes: Changes = { book: input.book?.trim() };
  const removed = new Set<string>();
  for (const field of TEXTS) {
    const name = input.remove?.find(
      (it) => folded(it) === field || (it.trim() && folded(it) === folded(old?.[field] ?? '')),
    );
    if (name) removed.add(name);
    changes[field] = input[field]?.trim() || (name && old ? '' : undefined);
  }
  if (input.keep && changes.note && old && !changes.note.includes(old.note))
    changes.note = joined(old.note, changes.note);
  for (const field of LISTS) changes[field] = listAfter(field, old?.[field] ?? [], input, removed);
  const unknown = old && input.remove?.find((it) => it.trim() && !removed.has(it));
  if (unknown) throw new UsageError(`The contact has no "${oneLine(unknown, 80)}" to remove.`);
  return changes;
}

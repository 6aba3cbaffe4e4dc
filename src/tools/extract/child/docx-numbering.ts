import { childrenOf, find, type Tag } from './office-parts.ts';

const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

function roman(value: number): string {
  const [letters, worth] = ROMAN.find(([, least]) => least <= value) ?? [];
  return worth ? letters + roman(value - worth) : '';
}

function numeral(value: number, format = ''): string {
  if (value < 1 || value > 3999 || !/Roman|Letter/.test(format)) return String(value);
  const letter = String.fromCharCode(97 + ((value - 1) % 26)).repeat(Math.ceil(value / 26));
  const lower = format.endsWith('Roman') ? roman(value) : letter;
  return format.startsWith('upper') ? lower.toUpperCase() : lower;
}

export const settingOf = (tag: Tag | undefined, ...path: string[]): string | undefined =>
  find(tag, ...path)?.attributes.val;

/** Gives each paragraph of a list, in order, the label that Word shows, such as "2.1" or "(b)". A bullet is "-". */
export function listLabels(numbering: Tag): (id: string, level: number) => string {
  const byId = (name: string, key: string): Map<string | undefined, Tag> =>
    new Map(childrenOf(numbering, name).map((tag) => [tag.attributes[key], tag]));
  const [lists, kinds] = [byId('num', 'numId'), byId('abstractNum', 'abstractNumId')];
  const counters = new Map<Tag, number[]>();
  const begun = new Set<string>();
  return (id, level) => {
    const list = lists.get(id);
    const kind = kinds.get(settingOf(list, 'abstractNumId'));
    if (!kind) return '';
    const at = (tags: Tag[], depth: number): Tag | undefined =>
      tags.find((tag) => Number(tag.attributes.ilvl) === depth);
    const override = (depth: number): Tag | undefined => at(childrenOf(list, 'lvlOverride'), depth);
    const setting = (depth: number, name: string): string | undefined =>
      settingOf(find(override(depth), 'lvl') ?? at(childrenOf(kind, 'lvl'), depth), name);
    const start = (depth: number): number => Number(setting(depth, 'start') ?? 1);
    const counts = (counters.get(kind) ?? []).slice(0, level + 1);
    const restart = begun.has(`${id} ${level}`) ? undefined : settingOf(override(level), 'startOverride');
    counts[level] = restart ? Number(restart) : (counts[level] ?? start(level) - 1) + 1;
    counters.set(kind, counts);
    begun.add(`${id} ${level}`);
    if (setting(level, 'numFmt') === 'bullet') return '-';
    return (setting(level, 'lvlText') ?? '').replace(/%(\d)/g, (_, place: string) => {
      const depth = Number(place) - 1;
      return numeral(counts[depth] ?? start(depth), setting(depth, 'numFmt'));
    });
  };
}

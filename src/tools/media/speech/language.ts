import { QuiverError } from '../../../core/errors.ts';
import { folded, oneLine } from '../../../core/text.ts';

/** Whisper's codes. */
const CODES =
  `af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fo fr gl gu ha haw he hi hr ht hu hy
  id is it ja jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms mt my ne nl nn no oc pa pl ps pt ro ru sa sd si
  sk sl sn so sq sr su sv sw ta te tg th tk tl tr tt uk ur uz vi yi yo yue zh`.split(/\s+/);
const OTHER_CODES: Record<string, string> = { nb: 'no', jv: 'jw', fil: 'tl' };

const namesOf = (code: string): string[] =>
  ['en', code].map((locale) => folded(new Intl.DisplayNames(locale, { type: 'language' }).of(code) ?? code));

/** The code for `de`, `de-AT`, `German` or `Deutsch`. Undefined means that the language is to be detected. */
export function languageCode(typed = ''): string | undefined {
  const [name = ''] = folded(typed).split(/[-_]/);
  if (name === '' || name === 'auto') return undefined;
  const code = CODES.find((it) => it === (OTHER_CODES[name] ?? name)) ?? CODES.find((it) => namesOf(it).includes(name));
  if (code) return code;
  throw new QuiverError(
    `Whisper knows no language "${oneLine(typed, 40)}". Give a code such as en or de, or leave language out.`,
  );
}

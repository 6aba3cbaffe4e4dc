/** Which parts of a server's address are secret: those that are called so, and those that look random. */

const SECRET_LABEL =
  /(key|token|secret|password|passwd|passphrase|credentials?|authorization|cookie|(^|[-_])(pass|pwd|pat|auth|sig|bearer))$/i;
const PUBLIC_LABEL = /(^|[-_])(ids?|model|version|commit|sha|ref)$/i;
const HARMLESS = /^(true|false|yes|no|on|off|none|null|oauth2?|.{0,3}|--.*)$/i;
const PATH = /^(~|\.{0,2}|[a-z]:)[/\\][^+=]*$/i;
const URL_START = /^[a-z][\w+:.-]{0,30}:\/\//i;
const RUN = /(?<![\w+=-]|sha256:)[\w+=-]{20,}/g;
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;

const looksRandom = (run: string): boolean =>
  UUID.test(run) || run.split(/[-_]/).some((piece) => piece.length >= 16 && /\d/.test(piece) && /[a-z]/i.test(piece));

function inUrl(text: string): string[] {
  const [, password] = /^[^/]*\/\/[^/:]*:([^/]+)@/.exec(text) ?? [];
  const [place = '', ...query] = text.split(/[?&#;]/);
  const found = [
    ...(password ? [password] : []),
    ...(place.replace(/^[^/]*\/\/[^/]*/, '').match(RUN) ?? []).filter(looksRandom),
    ...query.flatMap((pair) => inPair(pair, inValue)),
  ];
  return found.flatMap((secret) => [secret, new URLSearchParams(`s=${secret}`).get('s') ?? secret]);
}

function inValue(text: string, label: string): string[] {
  if (HARMLESS.test(text) || PATH.test(text) || PUBLIC_LABEL.test(label)) return [];
  if (SECRET_LABEL.test(label)) return [text.replace(/^(Bearer|Basic|Token)( +|$)/i, '')].filter(Boolean);
  return (text.match(RUN) ?? []).filter(looksRandom);
}

/** As in `--token=…`, `API_KEY=…` and `Authorization: …`. */
function inPair(text: string, find: typeof inValue): string[] {
  const [, name, value = ''] = /^((?:--[\w-]{1,20}=)?[\w.-]{1,100})(?:=(?!=|$)|(?<!sha256): ?)(.*)$/s.exec(text) ?? [];
  return name ? find(value, name) : inValue(text, '');
}

const inUrlOrValue = (text: string, label: string): string[] =>
  URL_START.test(text) ? inUrl(text) : inValue(text, label);

/** `label` is the variable, header or flag that `text` is the value of. */
export function secretsIn(text: string, label: string): string[] {
  const isWhole = URL_START.test(text) || SECRET_LABEL.test(label) || PUBLIC_LABEL.test(label);
  return isWhole ? inUrlOrValue(text, label) : inPair(text, inUrlOrValue);
}

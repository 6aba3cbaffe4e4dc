import { parseJson } from '../../core/json.ts';
import type { Input, Parse } from './input.ts';

/** Reads a quoted string. Gives undefined where there is none, it does not end, or its meaning is unsure. */
export type StringReader = (input: Input) => Parse<string | undefined>;

/** The text up to the first `quote` that no backslash escapes. */
function* readQuoted(input: Input, quote: string): Parse<string | undefined> {
  let text = '';
  for (;;) {
    text += yield* input.until([quote, '\\']);
    const stop = yield* input.take([quote, '\\']);
    if (stop !== '\\') return stop && text;
    text += stop + (yield* input.next());
  }
}

/** JSON's strings, which here may also have single quotes and raw line breaks. */
export function* readJsonString(input: Input): Parse<string | undefined> {
  const quote = yield* input.take(['"', "'"]);
  const text = quote && (yield* readQuoted(input, quote));
  if (text === undefined) return undefined;
  const strict = text.replace(/\\.|["\p{Cc}]/gsu, (found) => {
    if (found === "\\'") return "'";
    return found.length > 1 ? found : JSON.stringify(found).slice(1, -1);
  });
  const value = parseJson(`"${strict}"`);
  return typeof value === 'string' ? value : undefined;
}

const PYTHON_ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|.)/gs;
const PYTHON_LETTERS: Record<string, string> = { n: '\n', t: '\t', r: '\r', b: '\b', f: '\f', v: '\v', '\n': '' };
const PYTHON_QUOTES = ['"""', "'''", '"', "'"].flatMap((quote) => [quote, `r${quote}`]);

function unescapePython(written: string, code: string): string {
  if (code.length > 1) return String.fromCodePoint(Number.parseInt(code.slice(1), 16));
  return PYTHON_LETTERS[code] ?? ('\\"\''.includes(code) ? code : written);
}

export function* readPythonString(input: Input): Parse<string | undefined> {
  const opener = yield* input.take(PYTHON_QUOTES);
  if (!opener) return undefined;
  const text = yield* readQuoted(input, opener.replace('r', ''));
  return opener.startsWith('r') ? text : text?.replace(PYTHON_ESCAPE, unescapePython);
}

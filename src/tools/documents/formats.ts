import { portableName } from '../items/portable.ts';

/** Each language's file extension, and then other names for it. */
const FORMATS = new Map<string, [string, ...string[]]>([
  ['markdown', ['md']],
  ['text', ['txt', 'plain', 'plaintext', 'plain text', 'email']],
  ['csv', ['csv']],
  ['tsv', ['tsv']],
  ['bash', ['sh', 'shell', 'zsh']],
  ['c', ['c']],
  ['c#', ['cs', 'csharp']],
  ['c++', ['cpp']],
  ['css', ['css']],
  ['go', ['go', 'golang']],
  ['haskell', ['hs']],
  ['html', ['html']],
  ['java', ['java']],
  ['javascript', ['js']],
  ['json', ['json']],
  ['jsx', ['jsx']],
  ['kotlin', ['kt']],
  ['latex', ['tex']],
  ['lua', ['lua']],
  ['perl', ['pl']],
  ['php', ['php']],
  ['powershell', ['ps1']],
  ['python', ['py']],
  ['r', ['r']],
  ['ruby', ['rb']],
  ['rust', ['rs']],
  ['scala', ['scala']],
  ['sql', ['sql']],
  ['svg', ['svg']],
  ['swift', ['swift']],
  ['toml', ['toml']],
  ['tsx', ['tsx']],
  ['typescript', ['ts']],
  ['xml', ['xml']],
  ['yaml', ['yaml', 'yml']],
]);

const known = (word: string): string | undefined =>
  [...FORMATS].find(([name, others]) => name === word || others.includes(word))?.[0];

/** The usual name of the language that was given. With none, that of a title such as `report.py`, or else Markdown. */
export function languageOf(given: string | undefined, title: string): string {
  const word = given?.trim().toLowerCase();
  if (word) return known(word) ?? word;
  return known(/^\S+\.(\w+)$/.exec(title)?.[1]?.toLowerCase() ?? '') ?? 'markdown';
}

/** A file name for a document, in two parts. The stem is not yet in `taken`, and is added to it. */
export function fileNameOf(
  { title, language }: { title: string; language: string },
  taken = new Set<string>(),
): { stem: string; extension: string } {
  const extension = `.${FORMATS.get(language)?.[0] ?? 'txt'}`;
  const bare = title.toLowerCase().endsWith(extension) ? title.slice(0, -extension.length) : title;
  return { stem: portableName(bare, taken), extension };
}

import { QuiverError } from '../../../core/errors.ts';
import type { Hunk, Operation } from './operation.ts';
import { parseHunkLines, sections } from './parse-hunk.ts';

const NOTHING = '/dev/null';
const GIT_HEADER = 'diff --git ';
const GIT_NAME = /^\+\+\+ (b\/|\/dev\/null)/;
const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/;
const ESCAPES: Record<string, string> = { t: '\t', n: '\n', r: '\r' };

/** A unified diff, as git, diff or a model writes it. */
export function parseUnified(lines: string[]): Operation[] {
  const content = countedLines(lines);
  let inGitHeader = false;
  const files = sections(lines, (line, index) => {
    const isGit = line.startsWith(GIT_HEADER);
    const next = lines[index + 1] ?? '';
    const names = line.startsWith('--- ') && next.startsWith('+++ ') && (GIT_NAME.test(next) || !content.has(index));
    const starts = isGit || (names && !inGitHeader);
    inGitHeader = isGit || (inGitHeader && !names && !line.startsWith('@@'));
    return starts;
  });
  return files.map(parseFile);
}

/**
 * The indexes of lines in hunks whose counts are right. Only the counts tell a removed "-- a" and an added "++ b"
 * from the header of the next file.
 */
function countedLines(lines: string[]): Set<number> {
  const counted = new Set<number>();
  for (const [start, header] of lines.entries()) {
    const counts = HUNK_HEADER.exec(header);
    if (!counts) continue;
    let [old, fresh, end] = [Number(counts[2] ?? 1), Number(counts[3] ?? 1), start + 1];
    for (; (old > 0 || fresh > 0) && /^[ +\-\\]/.test(lines[end] ?? ''); end++) {
      if (/^[ -]/.test(lines[end] ?? '')) old--;
      if (/^[ +]/.test(lines[end] ?? '')) fresh--;
    }
    const isRight = old === 0 && fresh === 0 && !/^\+/.test(lines[end] ?? '');
    if (isRight) for (let index = start; index < end; index++) counted.add(index);
  }
  return counted;
}

/** A path without diff's timestamp, and without the C quoting that git gives to unusual names. */
function pathIn(field: string): string {
  const quoted = /^"(.*)"/.exec(field)?.[1];
  if (quoted === undefined) return field.replace(/\t.*/, '').trim();
  return quoted.replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_match, octal: string | undefined, letter: string) => {
    if (!octal) return ESCAPES[letter] ?? letter;
    const digits = octal.split('\\').slice(1);
    return Buffer.from(digits.map((byte) => Number.parseInt(byte, 8))).toString();
  });
}

function parseFile(lines: string[]): Operation {
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
  const header = firstHunk === -1 ? lines : lines.slice(0, firstHunk);
  const field = (name: string): string | undefined => header.find((line) => line.startsWith(name))?.slice(name.length);
  if (header.some((line) => /^(GIT binary patch|Binary files |copy from |.* 1[26]0000$)/.test(line))) {
    throw new QuiverError('The patch has a binary file, a copy, a link or a submodule. Use `git apply` for those.');
  }
  if (header.filter((line) => /^[+-]/.test(line)).length > 2) {
    throw new QuiverError('The patch needs a line "@@" between the file names and the changed lines.');
  }
  const [, gitOld = '', gitNew = ''] = /^("?a\/.*) ("?b\/.*)$/.exec(field(GIT_HEADER) ?? '') ?? [];
  const [oldName, newName] = [pathIn(field('--- ') ?? gitOld), pathIn(field('+++ ') ?? gitNew)];
  const prefixed =
    (oldName === NOTHING || oldName.startsWith('a/')) && (newName === NOTHING || newName.startsWith('b/'));
  const bare = (name: string): string => (prefixed ? name.slice(2) : name);
  const hunks = sections(lines, (line) => line.startsWith('@@')).map(parseHunk);
  const mode = field('new mode ') ?? field('new file mode ');
  const executable = mode === undefined ? undefined : mode.endsWith('755');

  if (oldName === NOTHING || field('new file mode ')) return { kind: 'add', path: bare(newName), executable, hunks };
  if (newName === NOTHING || field('deleted file mode ')) return { kind: 'delete', path: bare(oldName), hunks };
  const [from, to] = [field('rename from '), field('rename to ')];
  if (from && to) return { kind: 'update', path: pathIn(from), moveTo: pathIn(to), executable, hunks };
  // Without git's prefixes, two names mean a comparison with a backup, as in `diff -u a.orig a`.
  const moves = prefixed && bare(oldName) !== bare(newName);
  if (moves) return { kind: 'update', path: bare(oldName), moveTo: bare(newName), executable, hunks };
  return { kind: 'update', path: bare(newName), executable, hunks };
}

function parseHunk([header = '', ...body]: string[]): Hunk {
  const line = /^@@ -(\d+)/.exec(header)?.[1];
  return { lines: parseHunkLines(body), anchors: [], line: line === undefined ? undefined : Number(line) };
}

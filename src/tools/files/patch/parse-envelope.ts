import { QuiverError } from '../../../core/errors.ts';
import type { Hunk, Operation } from './operation.ts';
import { parseHunkLines, sections } from './parse-hunk.ts';

export const FILE_HEADER = /^\*\*\* (Add|Update|Delete) File:(.*)$/;
const MOVE = '*** Move to:';
const END_OF_FILE = '*** End of File';

/** The `*** Begin Patch` format. */
export function parseEnvelope(lines: string[]): Operation[] {
  const end = lines.findLastIndex((line) => line.trimEnd() === '*** End Patch');
  if (end === -1)
    throw new QuiverError('The patch has no "*** End Patch" line, so it may be cut short. Send it whole.');
  const inner = lines.slice(0, end).filter((line) => !/^\*\*\* (Begin|End) Patch\s*$/.test(line));
  return sections(inner, (line) => FILE_HEADER.test(line)).map(parseFile);
}

function parseFile([header = '', ...body]: string[]): Operation {
  const [, verb, typed = ''] = FILE_HEADER.exec(header) ?? [];
  const path = typed.trim();
  const moveTo = verb === 'Update' && body[0]?.startsWith(MOVE) ? body.shift()?.slice(MOVE.length).trim() : undefined;
  const unknown = body.find((line) => line.startsWith('*** ') && line.trimEnd() !== END_OF_FILE);
  if (unknown)
    throw new QuiverError(`The patch line "${unknown}" is not understood here. Use Add, Update or Delete File.`);
  if (verb === 'Delete') return { kind: 'delete', path, hunks: [] };
  if (verb === 'Update') return { kind: 'update', path, moveTo, hunks: parseHunks(body) };

  const content = body.filter((line) => !line.startsWith('@@') && line.trimEnd() !== END_OF_FILE);
  if (content.some((line) => !/^([+\\]|$)/.test(line))) {
    throw new QuiverError(`Every line of the new file ${path} must start with +.`);
  }
  return { kind: 'add', path, hunks: [{ anchors: [], lines: parseHunkLines(content) }] };
}

function parseHunks(body: string[]): Hunk[] {
  const hunks: Hunk[] = [];
  let anchors: string[] = [];
  for (const [header = '', ...rest] of sections(['@@', ...body], (line) => line.startsWith('@@'))) {
    const line = /^@@ -(\d+)/.exec(header)?.[1];
    const anchor = header.replace(/^@@|@@$/g, '').trim();
    if (line === undefined && anchor !== '' && anchor !== '...') anchors.push(anchor);
    const lines = parseHunkLines(rest);
    if (lines.length === 0) continue;
    const atEnd = rest.some((text) => text.trimEnd() === END_OF_FILE);
    hunks.push({ lines, anchors, atEnd, line: line === undefined ? undefined : Number(line) });
    anchors = [];
  }
  return hunks;
}

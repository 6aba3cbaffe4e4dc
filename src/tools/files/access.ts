import type { Effect } from '../../core/effect.ts';
import type { Mark } from '../../core/mark.ts';
import type { ToolContext } from '../../core/tool.ts';

/** Files are the user's own, yet anyone may have written their names and content. */
export const FILE_MARKS: Mark[] = ['outside', 'private'];

export function reading(paths: string[], { workspace }: ToolContext): Promise<Effect[]> {
  return Promise.all(paths.map(async (path) => ({ kind: 'read_file', path: await workspace.resolve(path) })));
}

/** The effects of a tool that reads its `path`, or the workspace when there is none. */
export function readsPath<Input extends { path?: string }>(input: Input, context: ToolContext): Promise<Effect[]> {
  return reading([input.path ?? '.'], context);
}

/** A write is also a read: its diff and its errors show what the file held. `paths` are real. */
export function writing(paths: string[]): Effect[] {
  return [...new Set(paths)].flatMap((path): Effect[] => [
    { kind: 'read_file', path },
    { kind: 'write_file', path },
  ]);
}

import { join } from 'node:path';
import type { ToolContext } from '../../core/tool.ts';
import { ripgrep } from './ripgrep.ts';

/** The regular files below `folder` that are not ignored, relative to it, in order. */
export function walkFiles(folder: string, context: ToolContext): AsyncGenerator<string> {
  return ripgrep({ folder, args: ['--files', '--null', '--sort=path'], separator: '\0' }, context);
}

/**
 * The absolute paths that a walk of `folder` skips, down to `depth`. ripgrep lists neither folders nor links, so
 * its log is the only place where it gives a verdict on them; using it keeps listings and searches in agreement.
 */
export async function skippedPaths(folder: string, depth: number, context: ToolContext): Promise<Set<string>> {
  const args = ['--files', '--debug', `--max-depth=${depth}`, '.'];
  const skipped = new Set<string>();
  for await (const line of ripgrep({ folder, args, separator: '\n', stream: 'stderr' }, context)) {
    const path = /: ignoring (\.\/.+?): Ignore\(/.exec(line)?.[1];
    if (path) skipped.add(join(folder, path));
  }
  return skipped;
}

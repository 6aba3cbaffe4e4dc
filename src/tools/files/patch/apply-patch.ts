import * as z from 'zod';
import { QuiverError } from '../../../core/errors.ts';
import type { Workspace } from '../../../core/workspace.ts';
import { splitBom } from '../content.ts';
import type { Draft } from '../draft.ts';
import { defineWriteTool } from '../write-tool.ts';
import { addedText, applyHunks } from './apply-hunks.ts';
import type { Operation } from './operation.ts';
import { parsePatch } from './parse.ts';

/** Content is written through a link, but deleting or moving a link concerns the link itself. */
async function resolveEnds(operation: Operation, workspace: Workspace): Promise<{ source: string; target: string }> {
  const { kind, path, moveTo } = operation;
  const source = await workspace.resolve(path, { keepLink: kind === 'delete' || moveTo !== undefined });
  return { source, target: moveTo === undefined ? source : await workspace.resolve(moveTo, { keepLink: true }) };
}

async function requireFree(path: string, draft: Draft, workspace: Workspace): Promise<void> {
  if (!(await draft.get(path))) return;
  throw new QuiverError(`${workspace.show(path)} already exists. Update it, delete it first, or use another name.`);
}

async function setExecutable(path: string, executable: boolean, draft: Draft): Promise<void> {
  const entry = await draft.require(path);
  if (entry.kind !== 'file' || (entry.mode === undefined && !executable)) return;
  const mode = entry.mode ?? 0o644;
  // As in git, whoever may read the file may run it.
  await draft.set(path, { ...entry, mode: executable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111 });
}

async function draftOperation(operation: Operation, draft: Draft, workspace: Workspace): Promise<void> {
  const { kind, hunks, executable } = operation;
  const { source, target } = await resolveEnds(operation, workspace);
  const name = workspace.show(source);
  if (kind === 'add') {
    await requireFree(source, draft, workspace);
    await draft.writeText(source, addedText(hunks));
  } else if (hunks.length > 0) {
    const text = applyHunks(name, await draft.readText(source), hunks);
    if (kind === 'delete' && splitBom(text).body !== '') {
      throw new QuiverError(
        `The patch deletes ${name}, but the file has lines that the patch does not. Read it again.`,
      );
    }
    await draft.writeText(source, text);
  }
  if (executable !== undefined) await setExecutable(source, executable, draft);

  const entry = await draft.require(source);
  if (target !== source) {
    await requireFree(target, draft, workspace);
    await draft.set(target, entry);
  }
  if (target !== source || kind === 'delete') await draft.set(source, undefined);
}

export const applyPatch = defineWriteTool({
  name: 'apply_patch',
  description: 'Apply a patch that adds, changes, moves or deletes files, all or nothing.',
  input: z.object({ patch: z.string().describe('A unified diff, or *** Begin Patch … *** End Patch') }),
  coveredBy: ['edit_file', 'write_file'],
  helpers: ['read_file'],
  async paths({ patch }, { workspace }) {
    const ends = await Promise.all(parsePatch(patch).map((operation) => resolveEnds(operation, workspace)));
    return ends.flatMap(({ source, target }) => [source, target]);
  },
  async draft({ patch }, draft, { workspace }) {
    for (const operation of parsePatch(patch)) {
      await draftOperation(operation, draft, workspace).catch((error: unknown) => {
        throw error instanceof QuiverError ? new QuiverError(`No file was changed. ${error.message}`) : error;
      });
    }
  },
});

import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { QuiverError } from '../core/errors.ts';
import { byteSize } from '../core/text.ts';
import type { Checkpoint, RunRef } from '../core/undo.ts';
import { announceWrites } from './job-steps.ts';
import { type Hasher, readState } from './read-state.ts';
import { MAX_BYTES } from './snapshot.ts';
import { FILES, type FileStep, sameState, type Transition, UNKNOWN } from './state.ts';
import type { Vault } from './vault.ts';

function withMissingFolders(path: string): string[] {
  const parent = dirname(path);
  return existsSync(parent) ? [path] : [...withMissingFolders(parent), path];
}

/** Saves just the paths that a tool says it will write, wherever they are and however large the workspace is. */
export async function checkpointFiles(paths: string[], origin: RunRef, vault: Vault): Promise<Checkpoint> {
  const { journal, objects } = vault;
  const save: Hasher = async (path, size) => {
    if (size > MAX_BYTES) throw new QuiverError(`the file is larger than ${byteSize(MAX_BYTES)}`);
    return objects.save(path, size);
  };
  const transitions: Transition[] = [];
  for (const path of new Set(paths.flatMap(withMissingFolders))) {
    transitions.push({ path, before: await readState(path, save), after: UNKNOWN });
  }
  // Written first, so that a crash during the call leaves the old contents within reach.
  const id = await journal.add(origin, FILES, { exact: true, endedAt: Date.now(), transitions } satisfies FileStep);
  announceWrites(
    transitions.map(({ path }) => ({ path })),
    vault,
  );
  return {
    readOnly: [],
    async finish() {
      for (const transition of transitions)
        transition.after = await readState(transition.path, save).catch(() => UNKNOWN);
      const changed = transitions.filter(({ before, after }) => !sameState(before, after));
      const written = new Map(changed.map(({ path, after }) => [path, after]));
      announceWrites(
        transitions.map(({ path }) => ({ path, state: written.has(path) ? written.get(path) : UNKNOWN })),
        vault,
      );
      if (changed.length === 0) await journal.remove(id);
      else await journal.update(id, { exact: true, endedAt: Date.now(), transitions: changed } satisfies FileStep);
      return { changes: [], notes: [] };
    },
  };
}

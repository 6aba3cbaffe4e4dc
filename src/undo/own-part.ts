import { FILES, FileStep, sameState, type Transition } from './state.ts';
import type { Vault } from './vault.ts';

/** Takes out of a command's changes what the steps after `stepId` did meanwhile. */
export async function ownPart(transitions: Transition[], stepId: number, { journal }: Vault): Promise<Transition[]> {
  const byPath = new Map(transitions.map((transition) => [transition.path, transition]));
  for (const { kind, data } of await journal.steps({ afterId: stepId })) {
    for (const other of kind === FILES ? FileStep.parse(data).transitions : []) {
      const mine = byPath.get(other.path);
      if (!mine || sameState(mine.before, other.after)) continue;
      if (!sameState(mine.before, other.before)) mine.after = other.before;
      else mine.before = other.after?.kind === 'unknown' ? mine.after : other.after;
    }
  }
  return transitions.filter(({ before, after }) => !sameState(before, after));
}

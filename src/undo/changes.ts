import { dirname } from 'node:path';
import type { Change } from '../core/change.ts';
import type { Transition } from './state.ts';

/** The `.git` folder that `path` is or lies in. */
export function repositoryOf(path: string): string | undefined {
  return /^.*?\/\.git(?=\/|$)/.exec(path)?.[0];
}

/**
 * Transitions as a person would name them: a repository's insides count as one change, and a folder is named only
 * when nothing in it is.
 */
export function changesOf(transitions: Transition[]): Change[] {
  const parents = new Set(transitions.map(({ path }) => dirname(path)));
  const changes = new Map<string, Change>();
  for (const { path, before, after } of transitions) {
    const repository = repositoryOf(path);
    if (repository && repository !== path) {
      if (!changes.has(repository))
        changes.set(repository, { kind: 'file', action: 'modified', path: repository, diff: '' });
    } else if (repository || !parents.has(path) || [before, after].some((state) => state && state.kind !== 'folder')) {
      changes.set(path, { kind: 'file', action: !before ? 'created' : after ? 'modified' : 'deleted', path, diff: '' });
    }
  }
  return [...changes.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

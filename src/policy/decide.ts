import type { Effect } from '../core/effect.ts';
import { isInside } from '../core/workspace.ts';
import { isProtected } from './protected-paths.ts';

/** What a decision depends on besides the call. Paths are real and absolute. */
export interface Situation {
  workspace: string;
  /** Quiver's own data. */
  hidden: readonly string[];
}

/** Why one effect is not simply allowed, and what it touches. */
export interface Concern {
  verdict: 'ask' | 'deny';
  reason: string;
  target: string;
}

export interface Decision {
  verdict: 'allow' | 'ask' | 'deny';
  /** The concerns that led to the verdict. */
  concerns: Concern[];
}

function fileConcern(writes: boolean, target: string, { workspace, hidden }: Situation): Concern | undefined {
  if (hidden.some((folder) => isInside(folder, target))) {
    return { verdict: 'deny', reason: "touch Quiver's own configuration or data", target };
  }
  if (!isInside(workspace, target)) {
    return { verdict: 'ask', reason: `${writes ? 'write' : 'read'} outside the workspace`, target };
  }
  if (writes && isProtected(target)) {
    return { verdict: 'ask', reason: 'change a file that runs code or sets policy', target };
  }
  return undefined;
}

function concernOf(effect: Effect, situation: Situation): Concern | undefined {
  switch (effect.kind) {
    case 'read_file':
    case 'write_file':
      return fileConcern(effect.kind === 'write_file', effect.path, situation);
    case 'command':
      return { verdict: 'ask', reason: 'run a command', target: effect.command };
    case 'ask_user':
      return undefined;
  }
}

/** Decides a call from its effects. The strictest rule wins. */
export function decide(effects: Effect[], situation: Situation): Decision {
  const concerns = effects.flatMap((effect) => concernOf(effect, situation) ?? []);
  const denials = concerns.filter((concern) => concern.verdict === 'deny');
  if (denials.length > 0) return { verdict: 'deny', concerns: denials };
  return { verdict: concerns.length > 0 ? 'ask' : 'allow', concerns };
}

import * as z from 'zod';
import type { Change } from './change.ts';
import type { EventOf } from './event.ts';
import type { ItemRef } from './item.ts';
import type { Mark } from './mark.ts';

export const DEFAULT_PROFILE = 'default';
export const SUBAGENT_DEFAULTS = { max_depth: 2, max_concurrent: 8, max_rounds: 20, max_seconds: 1800 };

const upTo = (most: number) => {
  const error = `must be a whole number from 1 to ${most}`;
  return z.int({ error }).min(1, { error }).max(most, { error });
};

const Limits = z
  .object({ max_rounds: upTo(1e4), max_tool_calls: upTo(1e5), max_seconds: upTo(86_400), max_tokens: upTo(1e9) })
  .partial();

export const Profile = z.strictObject({
  description: z.string().trim().min(1).max(400),
  tools: z
    .strictObject({ enabled: z.array(z.string()), disabled: z.array(z.string()) })
    .partial()
    .optional(),
  instructions: z.string().max(20_000).optional(),
  /** `ENDPOINT/MODEL`, or another model of the run's own server. */
  model: z.string().trim().min(1).optional(),
  ...Limits.shape,
});
export type Profile = z.infer<typeof Profile>;

/** The limits here are each sub-agent's, where its profile sets none. */
export const SubagentSettings = z.strictObject({
  max_depth: upTo(4).optional(),
  max_concurrent: upTo(64).optional(),
  ...Limits.shape,
  profiles: z.record(z.string().regex(/^[\w-]{1,40}$/), Profile).optional(),
});
export type SubagentSettings = z.infer<typeof SubagentSettings>;

/** The built-in default comes first. A profile of its name takes its place. */
export function profilesOf({ profiles = {} }: SubagentSettings): Map<string, Profile> {
  return new Map([
    [DEFAULT_PROFILE, { description: 'Any task, with the tools that you have.' }],
    ...Object.entries(profiles),
  ]);
}

export interface Task {
  goal: string;
  context?: string;
  profile: Profile & { name: string };
}

/** What became of a task. It counts in what the sub-agent's own sub-agents did. */
export interface TaskReport {
  /** Its place among the tasks, after that of any sub-agent above it: "2", or "2.1". */
  agent: string;
  goal: string;
  ending: EventOf<'end'>;
  /** Its answer, or else the last that it said. */
  summary: string;
  changes: Omit<Change, 'diff'>[];
  /** The tools of which a call was refused. */
  refused: string[];
  items: ItemRef[];
  marks: Mark[];
  /** Holds the whole answer and every step. */
  artifact: string;
}

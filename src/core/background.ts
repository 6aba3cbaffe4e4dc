import * as z from 'zod';
import type { EventOf, Post } from './event.ts';
import type { Inheritance } from './inheritance.ts';
import type { RawCall } from './model.ts';
import type { UserData } from './shelf.ts';

/** Background work that has not ended. `id` is also that of the session in which it keeps its steps. */
export const Work = z.object({ id: z.string(), label: z.string(), title: z.string(), progress: z.string() });
export type Work = z.infer<typeof Work>;

/** How work went, as the session that started it is told. */
export type Findings = Pick<Post, 'outcome' | 'text' | 'items' | 'links' | 'offer'>;

export interface Assignment {
  /** The session that is told how it went. Deleting that one deletes the work. */
  parent: string;
  label: string;
  title: string;
  /** The call whose tool does the work. */
  call: RawCall;
  inheritance: Inheritance;
}

/** One user's background work. */
export interface Background {
  /** Resolves once the work is stored. Throws a `QuiverError` where the user has too much going, or nothing would do it. */
  start(assignment: Assignment): Promise<string>;
  /** Oldest first; with no `parent`, of all sessions. */
  list(parent?: string): Promise<Work[]>;
  /** Undefined once it has ended. */
  get(id: string): Promise<(Work & { parent: string }) | undefined>;
  setProgress(id: string, progress: string): Promise<void>;
  /**
   * Ends the work and posts to its parent, all or nothing, with what the work has spent. Only the first call for an id
   * does anything, so this is also how work is cancelled, from any process: its worker sees that it has ended.
   */
  end(id: string, findings: Findings & Pick<Post, 'marks'>): Promise<boolean>;
}

export const BACKGROUND_JOB = 'background';

export const CANCELLED: Findings = { outcome: 'cancelled', text: 'Cancelled before it had finished.' };

export interface WorkRequest {
  instructions: string;
  /** It is marked untrusted. */
  material?: string;
  task: string;
  maxOutput: number;
}

/**
 * All that a tool's background work may reach. After a restart the work is run again from its start, and a `step` that
 * had finished gives what it gave then. So the work must name its steps apart, and choose them only by what earlier ones gave.
 */
export interface WorkContext {
  /** The same after a restart. */
  id: string;
  data: UserData;
  signal: AbortSignal;
  /** The model's, in tokens. */
  contextWindow(): number;
  /** Tells the user what is going on. */
  progress(text: string): Promise<void>;
  /** One call by the one call path, with nobody to ask. One that a restart cut short has the outcome `unknown`. */
  call(step: string, call: RawCall): Promise<EventOf<'call_finished'>>;
  /** Has the model write a text, with no tools. `request` is called again if the window turns out to be smaller. */
  ask(step: string, request: () => WorkRequest): Promise<{ text: string; cutOff: boolean }>;
  /** Whether the inherited limits allow one more call and one more request, and after those a last request. */
  hasRoom(): boolean;
}

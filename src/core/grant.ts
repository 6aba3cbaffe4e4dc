import * as z from 'zod';

/** What a lasting yes would cover: one rule, for one host, recipient, exact command, or path and all below it. */
export const GrantTarget = z.object({ rule: z.string(), target: z.string() });
export type GrantTarget = z.infer<typeof GrantTarget>;

/** The rule of a task's grant for one recipient, which holds even after outside content has been read. */
export const SEND_ANYTHING = 'send_anything';

export interface Grant extends GrantTarget {
  id: string;
  tool: string;
  /** A grant holds only in the workspace where it was given: the same command does other things elsewhere. */
  workspace: string;
  /** Null for a grant that lasts until it is revoked. */
  sessionId: string | null;
  createdAt: string;
}

/** One user's grants. */
export interface Grants {
  add(grant: Omit<Grant, 'id' | 'createdAt'>): Promise<void>;
  /** Oldest first. */
  list(): Promise<Grant[]>;
  /** Whether there was such a grant. */
  revoke(id: string): Promise<boolean>;
}

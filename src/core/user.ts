import * as z from 'zod';

export const Role = z.enum(['admin', 'member']);
export type Role = z.infer<typeof Role>;

/** The admin whom the terminal acts as. It is both the id and the name. */
export const OWNER = 'owner';

/** It also names the user's folder, so it must be the same name on a file system that ignores letter case. */
export const UserName = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z][a-z\d_-]{0,31}$/, { error: 'must be 1 to 32 of a-z, 0-9, - and _, starting with a letter' });

const passwordLength = { error: 'must be 8 to 1,024 characters long' };
export const Password = z.string().min(8, passwordLength).max(1024, passwordLength);

export interface Rights {
  role: Role;
  /** The families that a member has been given, beyond what every member has. */
  families: string[];
}

export interface User extends Rights {
  id: string;
  name: string;
  /** False until their invitation has been used. */
  hasPassword: boolean;
  timezone: string | null;
  /** What they have turned off for themselves: names of tools, and `family:NAME`. */
  toolsOff: string[];
  createdAt: string;
}

/** What every member has. None of it reads a file or runs a command. */
export const MEMBERS_FAMILIES = ['agent', 'documents', 'notes'];
export const MEMBERS_TOOLS = ['web_search', 'web_fetch', 'math_eval'];

export const hasFamily = ({ role, families }: Rights, family: string): boolean =>
  role === 'admin' || MEMBERS_FAMILIES.includes(family) || families.includes(family);

/** The preset for someone who shares a home with the owner. Each of these holds only that user's own data. */
export const HOUSEHOLD = ['memory', 'skills', 'calendar', 'contacts', 'tasks', 'email'];

/**
 * A member's command could swap a folder for a link just as a file tool of their other run follows it, so the runs of
 * a member who has commands take turns, and so do their sub-agents.
 */
export const takesTurns = ({ role, families }: User): boolean => role === 'member' && families.includes('shell');

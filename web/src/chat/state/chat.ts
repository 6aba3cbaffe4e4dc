import { createContext, use } from 'react';
import type { State } from '../../../../src/surfaces/http/api/sessions.ts';
import type { Log } from './feed.ts';
import type { Choice } from './send.ts';

/** What every part of an open session needs to know. */
export interface Chat {
  id: string;
  workspace: string;
  status: State['status'];
  choice: Choice;
  /** What is loaded of the session just now. It causes no rendering. */
  log(): Log;
  /** Opens the inspector on the turn whose message has this `seq`. */
  inspect(seq: number): void;
}

export const ChatContext = createContext<Chat | null>(null);

export function useChat(): Chat {
  const chat = use(ChatContext);
  if (!chat) throw new Error('No session is open.');
  return chat;
}

/** Gives a path as the user knows it. */
export function useShortPath(): (path: string) => string {
  const prefix = `${useChat().workspace}/`;
  return (path) => (path.startsWith(prefix) ? path.slice(prefix.length) : path);
}

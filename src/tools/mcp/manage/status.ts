import { allowsTool, type McpServer } from '../../../core/mcp.ts';
import { plural } from '../../../core/text.ts';
import type { Health } from '../connection.ts';
import { oauthAddress, SignInNeeded } from '../oauth/bearer.ts';

const STATES: Record<Health['state'], string> = {
  disabled: 'disabled',
  idle: 'not connected',
  connecting: 'connecting',
  connected: 'connected',
  failed: 'failed',
  sign_in: 'refused',
};

/** One line on how a server is, and what to do about it. */
export function statusOf(server: McpServer, { state, problem, tools }: Health): string {
  if (state === 'sign_in' && oauthAddress(server)) return new SignInNeeded(server).message;
  if (problem) return `${STATES[state]}: ${problem}`;
  const usable = tools.filter(({ name }) => allowsTool(server, name)).length;
  return state === 'connected' || usable > 0 ? `${STATES[state]}, ${plural(usable, 'tool')}` : STATES[state];
}

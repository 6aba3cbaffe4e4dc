import * as z from 'zod';
import type { McpServer } from './mcp.ts';
import type { SubagentSettings } from './subagents.ts';

export const SearchProvider = z.enum(['searxng', 'brave', 'tavily', 'keyless'], {
  error: 'must be searxng, brave, tavily or keyless',
});
export type SearchProvider = z.infer<typeof SearchProvider>;

/** A server that the operator chose, so its address is trusted. */
export interface Service {
  base_url?: string;
  api_key?: string;
}

export interface SearchService extends Service {
  provider: SearchProvider;
}

/** The services and programs that the operator has chosen for the tools. It holds secrets. */
export interface Facilities {
  /** Undefined until a provider is chosen. */
  search?: SearchService;
  transcription: Service & { model?: string };
  youtube: Pick<Service, 'base_url'>;
  /** The path of the browser's program. */
  browser?: string;
  mcp: McpServer[];
  subagents: SubagentSettings;
}

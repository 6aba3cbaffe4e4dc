import type { McpServer } from './mcp.ts';

/** A server as a model may describe it: no trust, and its texts are meant literally. */
export type NewMcpServer =
  | { command: string; args?: string[]; env?: Record<string, string> }
  | { url: string; headers?: Record<string, string> };

export interface McpAdministration {
  /** As the configuration is now, which may be later than `Facilities.mcp`. */
  servers(): McpServer[];
  /** Throws `NotFound`. */
  named(name: string): McpServer;
  /** What `add` would add. Throws where it would not. */
  check(name: string, server: NewMcpServer): McpServer;
  add(name: string, server: NewMcpServer): Promise<void>;
  remove(name: string): Promise<void>;
  setEnabled(name: string, enabled: boolean): Promise<void>;
}

/** All of the configuration that an admin's tools can change. Nothing here can widen a filter or loosen an approval. */
export interface Administration {
  mcp: McpAdministration;
}

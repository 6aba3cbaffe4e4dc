import type { BlobStore } from '../core/blobs.ts';
import type { SessionLog } from '../core/event.ts';
import type { Grants } from '../core/grant.ts';
import type { Asker } from '../core/question.ts';
import type { Sandbox } from '../core/sandbox.ts';
import type { Redactor } from '../core/secrets.ts';
import type { Tool } from '../core/tool.ts';
import type { Checkpoint, CheckpointRequest, Journal } from '../core/undo.ts';
import type { Workspace } from '../core/workspace.ts';
import type { Toolbox } from '../selection/toolbox.ts';

/** All that a call needs around it, whoever makes it. */
export interface CallScope {
  log: SessionLog;
  blobs: BlobStore;
  toolbox: Toolbox;
  workspace: Workspace;
  sandbox: Sandbox;
  journal: Journal;
  checkpoint(request: CheckpointRequest): Promise<Checkpoint>;
  signal: AbortSignal;
  /** Absent when nobody can answer. */
  asker: Asker | undefined;
  grants: Grants;
  /** Whether the user has approved all of this tool's calls in advance. */
  preapproved(tool: Tool): boolean;
  allowHosts: readonly string[];
  /** The most characters of one result or attachment that the model is shown. */
  maxChars: number;
  settings(): Record<string, unknown>;
  redact: Redactor;
}

/** One result may fill about three eighths of the window, and never more than a person would read. */
export function maxCharsFor(contextWindow: number): number {
  return Math.min(50_000, Math.floor(contextWindow * 1.5));
}

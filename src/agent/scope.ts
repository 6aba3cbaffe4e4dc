import type { BlobStore } from '../core/blobs.ts';
import type { SessionLog } from '../core/event.ts';
import type { Asker } from '../core/question.ts';
import type { Tool } from '../core/tool.ts';
import type { Workspace } from '../core/workspace.ts';
import type { Toolbox } from '../selection/toolbox.ts';

/** All that a call needs around it, whoever makes it. */
export interface CallScope {
  log: SessionLog;
  blobs: BlobStore;
  toolbox: Toolbox;
  workspace: Workspace;
  signal: AbortSignal;
  /** Absent when nobody can answer. */
  asker: Asker | undefined;
  /** Whether the user has approved this tool's calls in advance. It never lifts a denial. */
  preapproved(tool: Tool): boolean;
  /** The most characters of one result or attachment that the model is shown. */
  maxChars: number;
  settings(): Record<string, unknown>;
  redact(text: string): string;
}

/** One result may fill about three eighths of the window, and never more than a person would read. */
export function maxCharsFor(contextWindow: number): number {
  return Math.min(50_000, Math.floor(contextWindow * 1.5));
}

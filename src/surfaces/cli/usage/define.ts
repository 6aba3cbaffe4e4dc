import type { Command } from 'commander';
import type { Options } from '../flags.ts';

/** Does a command's work, and gives its exit code unless that is 0. */
type Action = (args: string[], options: Options) => Promise<unknown>;

export type Does = (command: Command, action: Action) => Command;

export const add = (parent: Command, usage: string, description: string): Command =>
  parent.command(usage).description(description);

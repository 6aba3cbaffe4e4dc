import { execFile } from 'node:child_process';
import { basename } from 'node:path';
import { QuiverError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';

/** Marks a unit as Quiver's own, which it may replace or remove. */
export const MARKER = 'Written by quiver service install';
/** Well above the 8 s that `serve` gives its runs, since the models are closed after that. */
export const STOP_SECONDS = 30;
const TIMEOUT_MS = (STOP_SECONDS + 30) * 1000;

/** What is kept running. No text in it has a control character. */
export interface Service {
  argv: string[];
  env: Record<string, string>;
}

export interface ServiceManager {
  name: string;
  /** Where the unit belongs. */
  path: string;
  /** How a person reads the service's log. */
  log: string;
  /** How a person gives the service a variable. */
  variables: string;
  unit(service: Service): string;
  /** Readies the manager, and gives a warning if it will not run Quiver all the time. Throws where it does not answer. */
  prepare(): Promise<string | undefined>;
  /** Leaves a running service alone unless its unit has `changed`. */
  start(changed: boolean): Promise<void>;
  /** Stops it, and calls `removeUnit` when the file is no longer needed. */
  remove(removeUnit: () => Promise<void>): Promise<void>;
  state(): Promise<{ running: boolean; text: string }>;
}

/** Runs a manager's own program. `ask` takes a failure for an answer, and `must` throws. */
export function controller(program: string, env: NodeJS.ProcessEnv = process.env) {
  const ask = (...args: string[]): Promise<{ ok: boolean; stdout: string; problem: string }> =>
    new Promise((resolve) =>
      execFile(program, args, { env, timeout: TIMEOUT_MS }, (error, stdout, stderr) =>
        resolve({ ok: !error, stdout: stdout.trim(), problem: oneLine(stderr || (error?.message ?? ''), 300) }),
      ),
    );
  async function must(...args: string[]): Promise<void> {
    const { ok, problem } = await ask(...args);
    if (!ok) throw new QuiverError(`\`${basename(program)} ${args.join(' ')}\` failed: ${problem}`);
  }
  return { ask, must };
}

export const noManager = (why: string): QuiverError =>
  new QuiverError(
    `${why} Keep \`quiver serve\` running another way: with a container's restart policy, under runit or supervisord, or in tmux. \`quiver service install --print\` shows the command.`,
  );

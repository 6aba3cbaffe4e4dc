import type { App } from '../../../app.ts';
import { QuiverError, UsageError } from '../../../core/errors.ts';
import { inert } from '../../../core/inert.ts';
import { count } from '../../../core/text.ts';
import { EXIT } from '../exit-codes.ts';
import type { Options } from '../flags.ts';
import { interruptible } from '../interrupt.ts';
import { withApp } from '../open-app.ts';
import { note, print } from '../terminal/screen.ts';

const LISTED = 30;

function list(lines: string[]): void {
  for (const line of lines.slice(0, LISTED)) print(inert(line));
  if (lines.length > LISTED) print(`… and ${count(lines.length - LISTED)} more`);
}

/** Undoes a run and says how it went. `again` is the command that, given a run's id, forces it. */
export async function undoAndReport(app: App, { id = '', force = false }, again: string): Promise<number> {
  const undone = await interruptible((signal) => app.undo({ id: id.trim().toLowerCase(), force, signal }));
  if (!undone) throw new QuiverError(`There is nothing to undo in ${app.workspace.root}${id && ` for session ${id}`}.`);
  const { request, report } = undone;
  note(request ? `Undoing "${request}"` : 'Undoing the latest run');
  list(report.reversed.map((line) => line.charAt(0).toUpperCase() + line.slice(1)));
  list(report.irreversible.map(({ what, why }) => `Cannot reverse ${what}: ${why}`));
  list(report.conflicts.map(({ what, why }) => `Kept ${what}: ${why}`));
  if (report.reversed.length + report.irreversible.length + report.conflicts.length === 0)
    print('All was already as before.');
  if (report.backup) note(`What was replaced is kept for 30 days in ${report.backup}.`);
  if (report.conflicts.length === 0) return EXIT.done;
  if (!force) note(`\`${again} ${undone.id}\` reverses those too.`);
  return EXIT.failed;
}

export function undo(options: Options): Promise<number> {
  if (options.id?.trim() === '') throw new UsageError('--id needs a session id. `quiver session list` shows them.');
  return withApp({ ...options, quiet: true }, (app) => undoAndReport(app, options, 'quiver undo --force --id'));
}

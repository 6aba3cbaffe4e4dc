import type { App } from '../../../app.ts';
import { QuiverError } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import type { Options } from '../flags.ts';
import { withApp } from '../open-app.ts';
import { columns, note, print } from '../terminal/screen.ts';

export async function showGrants(app: App): Promise<void> {
  const rows = (await app.grants.list()).map(({ id, tool, rule, target, sessionId, workspace }) => [
    id,
    tool,
    rule.replace('_', ' '),
    oneLine(target, 80),
    sessionId ? `session ${sessionId}` : `always, in ${workspace}`,
  ]);
  if (rows.length > 0) print(columns(rows).join('\n'));
  else note('There are no grants.');
}

export async function revokeGrants(app: App, ids: string[]): Promise<void> {
  const known = new Set((await app.grants.list()).map((grant) => grant.id));
  const unknown = ids.find((id) => !known.has(id));
  if (unknown !== undefined)
    throw new QuiverError(`There is no grant "${unknown}". \`quiver grants list\` shows the ids.`);
  for (const id of ids) if (await app.grants.revoke(id)) note(`Revoked ${id}.`);
}

export function list(options: Options): Promise<void> {
  return withApp({ ...options, quiet: true }, async (app) =>
    options.json ? print(JSON.stringify(await app.grants.list())) : showGrants(app),
  );
}

export function revoke(ids: string[], options: Options): Promise<void> {
  return withApp({ ...options, quiet: true }, (app) => revokeGrants(app, ids));
}

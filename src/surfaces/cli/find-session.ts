import type { App } from '../../app.ts';
import { QuiverError } from '../../core/errors.ts';
import type { SessionInfo } from '../../store/sessions.ts';

/** The session that `id` or a unique start of it names; with no id, this workspace's latest. */
export async function findSession(app: App, id: string | undefined): Promise<SessionInfo> {
  if (id === undefined) {
    const [latest] = await app.sessions.list({
      workspace: app.workspace.root,
      archived: false,
      ownOnly: true,
      limit: 1,
    });
    if (latest) return latest;
    throw new QuiverError(`There is no conversation in ${app.workspace.root} yet. Start one with \`quiver run\`.`);
  }
  const idPrefix = id.trim().toLowerCase();
  const [found, other] = idPrefix ? await app.sessions.list({ idPrefix, limit: 2 }) : [];
  if (!found) throw new QuiverError(`There is no session "${id}". \`quiver session list\` shows the ids.`);
  if (other)
    throw new QuiverError(`"${id}" fits several sessions, such as ${found.id} and ${other.id}. Give more of it.`);
  return found;
}

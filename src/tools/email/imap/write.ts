/** The commands that change a mailbox. imapflow reports a refusal by its return value, so each is checked here. */
import type { CopyResponseObject, SearchObject } from 'imapflow';
import { QuiverError } from '../../../core/errors.ts';
import { type FilingRole, folderFor } from './folders.ts';
import { handlesIn } from './handle.ts';
import type { Link } from './pool.ts';

const BY_UID = { uid: true };

const refusal = ({ account }: Link, what: string): QuiverError =>
  new QuiverError(`The mail server of "${account.state.name}" refused to ${what}.`);

/** The UIDs in the open folder that match, lowest first. */
export async function searchUids(link: Link, query: SearchObject): Promise<number[]> {
  const uids = await link.client.search(query, BY_UID);
  if (!uids) throw refusal(link, 'search');
  return uids;
}

/** `handle` is missing where the server does not tell the new UID. */
export async function appendMessage(
  link: Link,
  role: FilingRole,
  source: Uint8Array | string,
  flags: string[],
): Promise<{ folder: string; handle: string | undefined }> {
  const folder = await folderFor(link, role);
  // imapflow leaves out the flags that the open folder does not allow, and one opened for reading allows none.
  await link.client.mailboxOpen(folder);
  const stored = await link.client.append(folder, source, flags);
  if (!stored) throw refusal(link, `store the message in "${folder}"`);
  const { uid, uidValidity } = stored;
  return {
    folder,
    handle: uid && uidValidity ? (await handlesIn(link, { path: folder, uidValidity }))(uid) : undefined,
  };
}

/** In the open folder. */
export async function setFlag(link: Link, uids: number[], flag: string, on: boolean): Promise<void> {
  if (uids.length === 0) return;
  const done = await link.client[on ? 'messageFlagsAdd' : 'messageFlagsRemove'](uids, [flag], BY_UID);
  if (!done) throw refusal(link, `${on ? 'set' : 'clear'} the flag ${flag}`);
}

/**
 * Removes these from the open folder for good. Without UIDPLUS, expunging would also take whatever another program has
 * marked as deleted, so where there is any they are only marked, which hides them.
 */
export async function expunge(link: Link, uids: number[]): Promise<void> {
  if (uids.length === 0) return;
  const isExact = link.client.capabilities.has('UIDPLUS');
  if (!isExact && (await searchUids(link, { deleted: true })).length > 0) return setFlag(link, uids, '\\Deleted', true);
  if (!(await link.client.messageDelete(uids, BY_UID))) throw refusal(link, 'delete the message');
}

/** From the open folder. */
export async function moveTo(link: Link, uids: number[], folder: string): Promise<CopyResponseObject> {
  const canMove = link.client.capabilities.has('MOVE');
  const moved = await link.client[canMove ? 'messageMove' : 'messageCopy'](uids, folder, BY_UID);
  if (!moved) throw refusal(link, `move mail to "${folder}"`);
  if (!canMove) await expunge(link, uids);
  return moved;
}

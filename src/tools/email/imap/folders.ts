import type { ListResponse, MailboxObject } from 'imapflow';
import { NotFound, QuiverError, UsageError } from '../../../core/errors.ts';
import { folded, oneLine } from '../../../core/text.ts';
import type { Link } from './pool.ts';

/** `all` and `flagged` are views of mail that is also elsewhere, as at Gmail. */
export const ROLES = ['inbox', 'drafts', 'sent', 'archive', 'junk', 'trash', 'all', 'flagged'] as const;
export type Role = (typeof ROLES)[number];

const NEW_NAMES = { sent: 'Sent', drafts: 'Drafts', trash: 'Trash', archive: 'Archive', junk: 'Junk' };
export type FilingRole = keyof typeof NEW_NAMES;

const OTHER_WORDS: Record<string, Role> = { spam: 'junk', bin: 'trash', deleted: 'trash', archived: 'archive' };

export interface Folder {
  path: string;
  name: string;
  role: Role | undefined;
  /** Only where counts were asked for. */
  messages?: number;
  unread?: number;
}

const canOpen = ({ flags }: ListResponse): boolean => !flags.has('\\Noselect') && !flags.has('\\NonExistent');
const rank = ({ role }: Folder): number => (role ? ROLES.indexOf(role) : ROLES.length);

/** Those with a role first. A role comes from the account's setting, the server's flags, or a name known in some language. */
export async function foldersOf({ client, account }: Link, { counts = false } = {}): Promise<Folder[]> {
  const listed = await client.list({
    specialUseHints: account.state.mail.folders,
    statusQuery: counts ? { messages: true, unseen: true } : undefined,
  });
  return listed
    .filter(canOpen)
    .map(({ path, name, specialUse, status }) => ({
      path,
      name: path === 'INBOX' ? 'Inbox' : name,
      role: ROLES.find((role) => `\\${role}` === specialUse?.toLowerCase()),
      messages: status?.messages,
      unread: status?.unseen,
    }))
    .sort((a, b) => rank(a) - rank(b) || a.path.localeCompare(b.path));
}

/** Gmail has no folder for the archive: what leaves the inbox stays in All Mail. */
export const withRole = (folders: Folder[], role: Role): Folder | undefined =>
  folders.find((it) => it.role === role) ?? (role === 'archive' ? withRole(folders, 'all') : undefined);

/** By path, by role ("trash" finds "Corbeille"), or by name. Default: the inbox. */
export async function findFolder(link: Link, named: string | undefined): Promise<Folder> {
  const wanted = folded(named ?? '');
  if (!wanted || wanted === 'inbox') return { path: 'INBOX', name: 'Inbox', role: 'inbox' };
  const folders = await foldersOf(link);
  const role = ROLES.find((it) => it === wanted || it === OTHER_WORDS[wanted]);
  const sure = folders.find(({ path }) => path === named) ?? (role && withRole(folders, role));
  const [first, second] = sure ? [sure] : folders.filter(({ path, name }) => [path, name].map(folded).includes(wanted));
  if (first && !second) return first;
  const choices = oneLine(folders.map(({ path }) => path).join(', '), 1000);
  if (first) throw new UsageError(`Several folders are called "${named}". Give one of these paths: ${choices}.`);
  throw new NotFound(
    `"${link.account.state.name}" has no folder "${oneLine(named ?? '', 80)}". Its folders: ${choices}.`,
  );
}

/** The path of the folder with this role, which is made if the account has none. */
export async function folderFor(link: Link, role: FilingRole): Promise<string> {
  const found = withRole(await foldersOf(link), role);
  if (found) return found.path;
  const name = link.account.state.mail.folders[role] ?? NEW_NAMES[role];
  const made = await link.client.mailboxCreate(name);
  if (!made?.path) throw new QuiverError(`The account has no ${role} folder, and "${name}" could not be made.`);
  return made.path;
}

/** Opening a large folder is most of a call's cost. But not every server reports news of an open one, so it is not kept long. */
const REOPEN_MS = 10_000;
const openedAt = new WeakMap<MailboxObject, number>();

/** Opens a folder for reading, unless that has only just been done. */
export async function examine({ client }: Link, path: string): Promise<MailboxObject> {
  const { mailbox } = client;
  if (mailbox && mailbox.path === path && Date.now() - (openedAt.get(mailbox) ?? 0) < REOPEN_MS) return mailbox;
  const box = await client.mailboxOpen(path, { readOnly: true });
  openedAt.set(box, Date.now());
  return box;
}

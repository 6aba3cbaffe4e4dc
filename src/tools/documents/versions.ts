import * as z from 'zod';
import { NotFound, UsageError } from '../../core/errors.ts';
import type { Part } from '../../core/shelf.ts';
import { count } from '../../core/text.ts';
import { sharedEnds } from '../files/lines.ts';
import type { Edit } from '../items/change.ts';
import { type Document, type DocumentItem, type Documents, MAX_CONTENT_CHARS } from './document.ts';

/** One editor's saves make one version for this long. */
const SITTING_MS = 5 * 60_000;
/** A save that removes more than this starts a new version, so that what it removed can be had back. */
const SMALL_DELETION_CHARS = 100;

export const Source = z.enum(['user', 'agent', 'suggestion', 'restore', 'undo']);

/** A stored format. */
const Origin = z.object({
  source: Source,
  /** For typing: which editor saved it, and when that began this version. */
  editor: z.string().optional(),
  since: z.number().optional(),
});
type Origin = z.infer<typeof Origin>;

export interface Version extends Origin {
  version: number;
  at: string;
}

/** The text is kept as JSON, since UTF-8 cannot hold half a surrogate pair. */
export function versionPart({ version, content }: Pick<Document, 'version' | 'content'>, origin: Origin): Part {
  return { key: String(version), meta: origin, content: Buffer.from(JSON.stringify(content)) };
}

/** Oldest first. The numbers have gaps where saves were joined. */
export async function versionsOf(shelf: Documents, id: string): Promise<Version[]> {
  // The other parts are a draft's attachments.
  const parts = (await shelf.parts(id)).filter(({ key }) => /^\d+$/.test(key));
  return parts.map(({ key, meta, at }) => ({ ...Origin.parse(meta), version: Number(key), at }));
}

export async function contentAt(shelf: Documents, id: string, version: number): Promise<string> {
  const bytes = await shelf.part(id, String(version));
  if (!bytes) throw new NotFound('The document has no such version.');
  return z.string().parse(JSON.parse(new TextDecoder().decode(bytes)));
}

/** The edit that gives a document this text, as a new version. Every change of a text is made here. */
export async function withContent(
  shelf: Documents,
  { id, state }: Pick<DocumentItem, 'id' | 'state'>,
  content: string,
  origin: Omit<Origin, 'since'>,
): Promise<Edit<Document>> {
  if (content === state.content) return { state };
  if (content.length > MAX_CONTENT_CHARS) {
    throw new UsageError(`Nothing was changed: a document holds at most ${count(MAX_CONTENT_CHARS)} characters.`);
  }
  const versions = await versionsOf(shelf, id);
  const present = versions.find(({ version }) => version === state.version);
  // Undoing a deletion can bring back an earlier version than the last, or one whose history is gone.
  const next = { ...state, content, version: Math.max(state.version, versions.at(-1)?.version ?? 0) + 1 };
  const missing = present ? [] : [versionPart(state, { source: 'undo' })];
  const kept = sharedEnds(state.content, content);
  const joins =
    origin.editor !== undefined &&
    origin.editor === present?.editor &&
    Date.now() - (present.since ?? 0) < SITTING_MS &&
    state.content.length - kept.start - kept.end <= SMALL_DELETION_CHARS;
  return {
    state: next,
    parts: [...missing, versionPart(next, { ...origin, since: joins ? present.since : Date.now() })],
    dropParts: joins ? [String(state.version)] : [],
  };
}

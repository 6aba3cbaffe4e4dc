import { Conflict } from '../../core/errors.ts';
import { type Actor, type Changed, changeItem, createItem } from '../items/change.ts';
import { reverseItems } from '../items/reverse.ts';
import { DOCUMENT, type Document, type DocumentItem, type Documents } from './document.ts';
import { languageOf } from './formats.ts';
import { contentAt, versionPart, withContent } from './versions.ts';

export function createDocument(
  shelf: Documents,
  { title, content, language }: { title: string; content: string; language?: string },
  actor?: Actor,
): Promise<Changed<Document> & { after: DocumentItem }> {
  const state = { title, content, language: languageOf(language, title), version: 1, suggestions: [] };
  return createItem(shelf, { state, parts: [versionPart(state, { source: actor ? 'agent' : 'user' })] }, actor);
}

export function relabel(
  shelf: Documents,
  id: string,
  { title, language }: { title?: string; language?: string },
  actor?: Actor,
): Promise<Changed<Document>> {
  const edit = ({ state }: DocumentItem): { state: Document } => ({
    state: { ...state, title: title ?? state.title, language: languageOf(language ?? state.language, state.title) },
  });
  return changeItem(shelf, id, edit, actor);
}

/** Saves what was typed into `version`. If the text has moved on since, the editor has to merge and save again. */
export function saveTyping(
  shelf: Documents,
  id: string,
  { version, content, editor }: { version: number; content: string; editor?: string },
): Promise<Changed<Document>> {
  return changeItem(shelf, id, (item) => {
    if (item.state.version !== version) throw new Conflict('The document has been changed since that version.');
    return withContent(shelf, item, content, { source: 'user', editor });
  });
}

export function restoreVersion(shelf: Documents, id: string, version: number): Promise<Changed<Document>> {
  return changeItem(shelf, id, async (item) =>
    withContent(shelf, item, await contentAt(shelf, id, version), { source: 'restore' }),
  );
}

export const reverseDocuments = reverseItems(DOCUMENT, {
  essence: ({ version: _, ...rest }) => rest,
  restore({ id, state: { content, version } }, before, shelf) {
    return withContent(shelf, { id, state: { ...before, content, version } }, before.content, { source: 'undo' });
  },
});

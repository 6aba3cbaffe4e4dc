import { messageOf } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import type { ToolResult } from '../../core/tool.ts';
import { refOf } from '../items/find.ts';
import type { DocumentItem, Documents } from './document.ts';

export function describe(shelf: Documents, item: DocumentItem): string {
  const { language, content } = item.state;
  return `"${refOf(shelf, item).title}" (id ${item.id}, ${language}, ${plural(content.length, 'character')})`;
}

/** For a result that shows some of the text of these documents. */
export const marksOf = (shown: DocumentItem[]): Pick<ToolResult, 'marks'> =>
  shown.some(({ state }) => state.outside) ? { marks: ['outside', 'private'] } : {};

/** An error may quote the document that it is about, and only a result can carry marks. */
export function failureIn(item: DocumentItem, error: unknown): ToolResult {
  if (!item.state.outside) throw error;
  return { ok: false, text: messageOf(error), ...marksOf([item]) };
}

/** The parts of a result that say which document it is about. `seen`: the model now knows the whole text. */
export function about(
  shelf: Documents,
  item: DocumentItem,
  seen: boolean,
): Pick<ToolResult, 'data' | 'items' | 'marks'> {
  const { title, language, version, content } = item.state;
  return {
    data: { id: item.id, title, language, version, length: content.length },
    items: [{ ...refOf(shelf, item), version: seen ? version : undefined }],
    ...marksOf([item]),
  };
}

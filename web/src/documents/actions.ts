import { oneLine } from '../../../src/core/text.ts';
import { api } from '../api/client.ts';
import { queryClient } from '../api/queries.ts';
import { confirm } from '../ui/confirm.tsx';
import type { DraftState } from './draft.ts';
import { withEndingsOf } from './merge.ts';
import { announce } from './queries.ts';

const DOWNLOAD_MS = 60_000;

/** Asks first. Resolves to whether it was deleted. */
export async function deleteDocument({ id, title }: { id: string; title: string }): Promise<boolean> {
  const description = `“${oneLine(title, 80)}” and all its versions will be deleted for good.`;
  if (!(await confirm({ title: 'Delete this document?', description, action: 'Delete', danger: true }))) return false;
  await api('DELETE /api/documents/{id}', { params: { id } });
  announce();
  return true;
}

export function refreshDocument(id: string): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ['items', 'documents', 'one', id] });
}

/** Saves what the editor holds as a file. It needs no server, so it also rescues a text that cannot be saved. */
export function download({ saved, text }: DraftState): void {
  if (!saved) return;
  const href = URL.createObjectURL(
    new Blob([withEndingsOf(saved.content, text)], { type: 'application/octet-stream' }),
  );
  Object.assign(document.createElement('a'), { href, download: saved.fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

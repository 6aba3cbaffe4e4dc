import { useMutation } from '@tanstack/react-query';
import { FolderUp } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { revealed } from '../../../src/core/inert.ts';
import { plural } from '../../../src/core/text.ts';
import { skillFolders } from '../../../src/tools/skills/folders.ts';
import { api, type ResponseOf } from '../api/client.ts';
import { Button } from '../ui/button.tsx';
import { Dialog, DialogActions } from '../ui/dialog.tsx';
import { messageOf } from '../ui/notes.tsx';
import { Scrollable } from '../ui/scrollable.tsx';
import { refreshSkills } from './queries.ts';

type Report = ResponseOf<'POST /api/skills/import'>;

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(',')[1] ?? '');
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** Sends a skill at a time, and no file that is not part of one. */
async function upload(chosen: File[]): Promise<Report> {
  const { folders, skipped } = skillFolders(
    chosen.map((file) => ({ path: file.webkitRelativePath, bytes: file.size, file })),
  );
  const imported: string[] = [];
  for (const { main, others } of folders) {
    try {
      const files = await Promise.all(
        [main, ...others].map(async ({ path, file }) => ({ path, content: await base64Of(file) })),
      );
      const report = await api('POST /api/skills/import', { body: { files } });
      imported.push(...report.imported);
      skipped.push(...report.skipped);
    } catch (error) {
      skipped.push({ path: main.path, why: messageOf(error) });
    }
  }
  return { imported, skipped };
}

function ImportReport({ imported, skipped, onClose }: Report & { onClose(): void }): ReactNode {
  const none = skipped.length > 0 ? undefined : 'There is no SKILL.md in that folder, or in any below it.';
  return (
    <Dialog
      title={imported.length > 0 ? `Imported ${plural(imported.length, 'skill')}` : 'Nothing was imported'}
      description={imported.length > 0 ? 'An imported skill is a draft until you have read and published it.' : none}
      onClose={onClose}
    >
      {skipped.length > 0 && (
        <Scrollable className="max-h-64 rounded-xl border">
          <ul aria-label="Skipped" className="divide-y">
            {skipped.map(({ path, why }, index) => (
              <li key={index} className="wrap-anywhere px-3 py-2 text-[0.8125rem]">
                <span className="block font-mono">{revealed(path)}</span>
                <span className="text-muted">Skipped: {why}</span>
              </li>
            ))}
          </ul>
        </Scrollable>
      )}
      <DialogActions>
        <Button variant="primary" data-autofocus onClick={onClose}>
          Done
        </Button>
      </DialogActions>
    </Dialog>
  );
}

export function ImportButton({ onImported }: { onImported(): void }): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  const importing = useMutation({
    mutationFn: upload,
    onSuccess: ({ imported }) => imported.length > 0 && onImported(),
    onSettled: refreshSkills,
  });
  return (
    <>
      <Button size="sm" icon={FolderUp} busy={importing.isPending} onClick={() => picker.current?.click()}>
        Import
      </Button>
      <input
        ref={picker}
        type="file"
        hidden
        {...{ webkitdirectory: '' }}
        onChange={({ target }) => {
          importing.mutate([...(target.files ?? [])]);
          target.value = '';
        }}
      />
      {importing.data && <ImportReport {...importing.data} onClose={importing.reset} />}
    </>
  );
}

import { useMutation } from '@tanstack/react-query';
import { Upload } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { byteSize, plural } from '../../../src/core/text.ts';
import { MAX_NOTE_BYTES } from '../../../src/tools/notes/limits.ts';
import { api } from '../api/client.ts';
import { Button } from '../ui/button.tsx';
import { Dialog, DialogActions } from '../ui/dialog.tsx';
import { messageOf } from '../ui/notes.tsx';
import { refreshNotes } from './queries.ts';

/** Gives why the file was not imported, or null. */
async function upload(file: File): Promise<string | null> {
  if (file.size > MAX_NOTE_BYTES) return `It is larger than ${byteSize(MAX_NOTE_BYTES)}.`;
  return api('POST /api/notes/import', { query: { name: file.name }, file }).then(({ skipped }) => skipped, messageOf);
}

export function ImportButton(): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const { data, mutate, reset, isPending } = useMutation({
    async mutationFn(files: File[]) {
      const skipped: { name: string; why: string }[] = [];
      for (const file of files) {
        const why = await upload(file);
        if (why) skipped.push({ name: file.name, why });
      }
      return { imported: files.length - skipped.length, skipped };
    },
    onSettled: refreshNotes,
  });
  return (
    <>
      <Button size="sm" variant="ghost" icon={Upload} busy={isPending} onClick={() => input.current?.click()}>
        Import
      </Button>
      <input
        ref={input}
        type="file"
        hidden
        multiple
        accept=".md,.markdown,.txt,.text"
        onChange={({ target }) => {
          if (target.files?.length) mutate([...target.files]);
          target.value = '';
        }}
      />
      {data && (
        <Dialog
          title={`Imported ${plural(data.imported, 'note')}`}
          description={data.skipped.length > 0 && `${plural(data.skipped.length, 'file was', 'files were')} skipped.`}
          onClose={reset}
        >
          {data.skipped.map(({ name, why }, index) => (
            <p key={index} className="wrap-anywhere text-muted text-sm">
              <span className="block font-medium text-ink">{name}</span>
              {why}
            </p>
          ))}
          <DialogActions>
            <Button variant="primary" onClick={reset}>
              Done
            </Button>
          </DialogActions>
        </Dialog>
      )}
    </>
  );
}

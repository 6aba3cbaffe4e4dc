import { useMutation } from '@tanstack/react-query';
import { Upload } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { byteSize, count, plural } from '../../../src/core/text.ts';
import { MAX_FILE_BYTES } from '../../../src/tools/contacts/limits.ts';
import { api } from '../api/client.ts';
import { Button } from '../ui/button.tsx';
import { Dialog, DialogActions } from '../ui/dialog.tsx';
import { messageOf } from '../ui/notes.tsx';

const SHOWN_SKIPPED = 20;

interface Outcome {
  imported: number;
  known: number;
  skipped: string[];
}

const failed = (why: string): Outcome => ({ imported: 0, known: 0, skipped: [why] });

async function upload(files: File[]): Promise<Outcome> {
  const all: Outcome = { imported: 0, known: 0, skipped: [] };
  for (const file of files) {
    const { imported, known, skipped } =
      file.size > MAX_FILE_BYTES
        ? failed(`It is larger than ${byteSize(MAX_FILE_BYTES)}.`)
        : await api('POST /api/contacts/import', { file }).catch((error) => failed(messageOf(error)));
    all.imported += imported;
    all.known += known;
    all.skipped = all.skipped.concat(skipped.map((why) => `${file.name}: ${why}`));
  }
  return all;
}

export function ImportButton({ onChanged }: { onChanged(): void }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const { data, mutate, reset, isPending } = useMutation({ mutationFn: upload, onSettled: onChanged });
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
        accept=".vcf,.vcard,text/vcard"
        onChange={({ target }) => {
          if (target.files?.length) mutate([...target.files]);
          target.value = '';
        }}
      />
      {data && (
        <Dialog
          title={`Imported ${plural(data.imported, 'contact')}`}
          description={[
            data.known > 0 ? `${plural(data.known, 'was', 'were')} here already. ` : '',
            data.skipped.length > 0 ? `${count(data.skipped.length)} could not be read.` : '',
          ].join('')}
          onClose={reset}
        >
          {data.skipped.slice(0, SHOWN_SKIPPED).map((why, index) => (
            <p key={index} className="wrap-anywhere text-sm">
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

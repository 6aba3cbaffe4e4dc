import { File as FileIcon, FileText, Upload, X } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS } from '../../../../src/core/limits.ts';
import { byteSize, head, tail } from '../../../../src/core/text.ts';
import { IconButton } from '../../ui/button.tsx';
import { type Attachment, type DraftStore, randomId } from '../state/draft.ts';

/** As the server judges it. */
const isText = (bytes: ArrayBuffer): boolean => !new Uint8Array(bytes).includes(0);

/** The server takes 200 characters, fewer than a file system. The end is kept for its extension. */
const fitted = (name: string): string => (name.length > 200 ? `${head(name, 170)}…${tail(name, 29)}` : name);

/** Adds files to a draft, and says which were left out and why. */
export async function attach(draft: DraftStore, files: File[]): Promise<void> {
  const problems = new Set<string>();
  for (const file of files) {
    const tooLarge = file.size > MAX_ATTACHMENT_BYTES;
    const bytes = tooLarge ? undefined : await file.arrayBuffer().catch(() => undefined);
    const attached = draft.get().files;
    if (tooLarge) problems.add(`${file.name} is larger than ${byteSize(MAX_ATTACHMENT_BYTES)}.`);
    else if (!bytes) problems.add(`${file.name} cannot be read. If it is a folder, attach the files in it.`);
    else if (attached.length >= MAX_ATTACHMENTS) problems.add(`A message can have at most ${MAX_ATTACHMENTS} files.`);
    // A copy, because the browser refuses to upload a file that has changed on disk since it was picked.
    else
      draft.update({
        files: [...attached, { id: randomId(), file: new File([bytes], fitted(file.name)), isText: isText(bytes) }],
      });
  }
  draft.update({ error: [...problems].join('\n') });
}

/** An address for `file`, once the browser has found it to be a picture. */
function usePreview(file: File | undefined): string | undefined {
  const [preview, setPreview] = useState<string>();
  useEffect(() => {
    if (!file) return undefined;
    const url = URL.createObjectURL(file);
    const image = new Image();
    image.onload = () => setPreview(url);
    image.src = url;
    return () => {
      image.onload = null;
      URL.revokeObjectURL(url);
    };
  }, [file]);
  return preview;
}

function fateOf({ file, isText }: Omit<Attachment, 'id'>): string {
  if (isText || /\.(pdf|docx|xlsx)$/i.test(file.name)) return 'read as text';
  return 'saved in uploads/ for the tools';
}

function Chip({ file, isText, onRemove }: Attachment & { onRemove(): void }): ReactNode {
  const preview = usePreview(isText ? undefined : file);
  const icon = isText ? <FileText className="text-accent" /> : <FileIcon className="text-muted" />;
  return (
    <li className="flex max-w-full items-center gap-2.5 rounded-xl border bg-sunken py-1.5 pr-1 pl-3">
      {preview ? <img src={preview} alt="" className="-ml-1.5 size-9 shrink-0 rounded-md object-cover" /> : icon}
      <span className="min-w-0">
        <span className="block max-w-64 truncate font-medium text-[0.8125rem]">{file.name}</span>
        <span className="block text-muted text-xs">
          {byteSize(file.size)} · {preview ? 'picture' : fateOf({ file, isText })}
        </span>
      </span>
      <IconButton icon={X} label={`Remove ${file.name}`} size="sm" onClick={onRemove} />
    </li>
  );
}

export function AttachmentChips({ files, onRemove }: { files: Attachment[]; onRemove(id: string): void }): ReactNode {
  if (files.length === 0) return null;
  return (
    <ul aria-label="Attachments" className="flex max-h-36 flex-wrap gap-2 overflow-y-auto px-2.5 pt-2.5">
      {files.map((attachment) => (
        <Chip key={attachment.id} {...attachment} onRemove={() => onRemove(attachment.id)} />
      ))}
    </ul>
  );
}

/** Takes files that are dropped anywhere in the window. */
export function DropZone({ draft }: { draft: DraftStore }): ReactNode {
  // Enter and leave events come in pairs, for each element that is crossed.
  const [depth, setDepth] = useState(0);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: 'dragenter' | 'dragover' | 'dragleave' | 'drop', handle?: (files: File[]) => void): void =>
      window.addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes('Files')) return;
          event.preventDefault();
          handle?.([...event.dataTransfer.files]);
        },
        { signal: listening.signal },
      );
    on('dragenter', () => setDepth((it) => it + 1));
    on('dragleave', () => setDepth((it) => Math.max(0, it - 1)));
    on('dragover');
    on('drop', (files) => {
      setDepth(0);
      attach(draft, files);
    });
    return () => listening.abort();
  }, [draft]);
  if (depth === 0) return null;
  return (
    <div className="pointer-events-none fixed inset-3 z-40 flex flex-col items-center justify-center gap-3 rounded-2xl border-2 border-accent border-dashed bg-page/90 font-medium text-accent text-lg">
      <Upload className="size-7" />
      Drop files to attach them
    </div>
  );
}

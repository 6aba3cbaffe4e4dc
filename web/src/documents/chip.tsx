import { FileText, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '../ui/button.tsx';
import { useDraft } from './queries.ts';

export function Chip({ id, onShow, onClose }: { id: string; onShow(): void; onClose(): void }): ReactNode {
  const title = useDraft(id).saved?.title ?? 'Document';
  return (
    <div className="flex min-w-0 items-center rounded-xl border bg-card pr-1 text-sm">
      <button
        type="button"
        aria-label={`Show ${title}`}
        onClick={onShow}
        className="flex h-10 min-w-0 items-center gap-2 rounded-xl pr-1 pl-3"
      >
        <FileText className="text-accent" />
        <span className="truncate font-medium">{title}</span>
      </button>
      <IconButton icon={X} size="sm" label="Close the document" onClick={onClose} />
    </div>
  );
}

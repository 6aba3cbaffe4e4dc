import { useNavigate, useRouter, useSearch } from '@tanstack/react-router';
import { ChevronDown, X } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useEffect, useLayoutEffect } from 'react';
import { Button, IconButton } from '../ui/button.tsx';
import { Modal } from '../ui/dialog.tsx';
import { useMedia } from '../ui/media.ts';
import { Loading } from '../ui/progress.tsx';
import { createStore, useStore } from '../ui/store.ts';
import { besideChat } from './open.ts';

const Editor = lazy(async () => ({ default: (await import('../drafts/or-document.tsx')).DraftOrDocument }));
const Chip = lazy(async () => ({ default: (await import('./chip.tsx')).Chip }));

const ROOM = { forTwo: '(min-width: 64rem)', forThree: '(min-width: 88rem)' };

/** On a narrow screen the sheet has to be put away to reach the chat, and its document is still the open one. */
const putAway = createStore<string | undefined>(undefined);

function useOpenDocument(): { id: string | undefined; close(): void } {
  const navigate = useNavigate();
  const id = useSearch({ strict: false, select: ({ document }) => document });
  return { id, close: () => navigate({ to: '.', search: {} }) };
}

interface PanelProps {
  /** Another panel stands beside the chat too. */
  crowded?: boolean;
  /** The chat waits for an answer. The sheet says so and stays, since a key meant for the text must not answer it. */
  asking?: boolean;
}

/** The document that the address names: beside the chat, or over it. */
export function DocumentPanel({ crowded = false, asking = false }: PanelProps): ReactNode {
  const { id, close } = useOpenDocument();
  const router = useRouter();
  const [forTwo, forThree] = [useMedia(ROOM.forTwo), useMedia(ROOM.forThree)];
  const isPutAway = useStore(putAway) === id;
  useLayoutEffect(() => {
    besideChat.set(id);
    return () => besideChat.set(undefined);
  }, [id]);
  useEffect(
    () => router.subscribe('onBeforeLoad', ({ pathChanged }) => pathChanged || putAway.set(undefined)),
    [router],
  );
  if (!id || (forTwo ? crowded && !forThree : isPutAway)) return null;

  const leave = forTwo ? close : () => putAway.set(id);
  const way = forTwo ? { icon: X, label: 'Close the document' } : { icon: ChevronDown, label: 'Back to the chat' };
  const editor = (
    <Suspense fallback={<Loading />}>
      <Editor key={id} id={id} trailing={<IconButton {...way} onClick={leave} />} />
    </Suspense>
  );
  return forTwo ? (
    <aside
      aria-label="Document"
      className={`flex min-w-0 flex-col border-l bg-card ${crowded ? 'flex-1' : 'flex-[1.15]'}`}
    >
      {editor}
    </aside>
  ) : (
    <Modal
      label="Document"
      onClose={leave}
      className="h-dvh max-h-none w-full max-w-none bg-card pt-[env(safe-area-inset-top)] pb-[env(safe-area-inset-bottom)]"
    >
      <div className="flex h-full flex-col">
        {asking && (
          <div role="alert" className="flex shrink-0 items-center gap-3 border-b bg-hover py-2 pr-2 pl-4 text-sm">
            <span className="flex-1 font-medium">Quiver is waiting for your answer.</span>
            <Button size="sm" variant="primary" onClick={leave}>
              See the question
            </Button>
          </div>
        )}
        <div className="flex min-h-0 flex-1 flex-col">{editor}</div>
      </div>
    </Modal>
  );
}

/** Stands above the composer for a document that has no room beside the chat. */
export function DocumentChip({ className }: { className: string }): ReactNode {
  const { id, close } = useOpenDocument();
  if (useMedia(ROOM.forTwo) || !id) return null;
  return (
    <div className={`${className} flex shrink-0 py-2 max-md:px-2.5`}>
      <Suspense>
        <Chip id={id} onShow={() => putAway.set(undefined)} onClose={close} />
      </Suspense>
    </div>
  );
}

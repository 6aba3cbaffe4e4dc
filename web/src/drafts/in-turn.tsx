import { lazy, type ReactNode, Suspense } from 'react';
import { draftsWritten } from '../../../src/agent/drafts.ts';
import type { LoggedEvent } from '../../../src/core/event.ts';

const Card = lazy(async () => ({ default: (await import('./card.tsx')).DraftCard }));

/** A card for each draft that a run wrote or changed. */
export function DraftsOfTurn({ events, chat }: { events: readonly LoggedEvent[]; chat: string }): ReactNode {
  return draftsWritten(events).map((id) => (
    <Suspense key={id}>
      <Card id={id} chat={chat} />
    </Suspense>
  ));
}

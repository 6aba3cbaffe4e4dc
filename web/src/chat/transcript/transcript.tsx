import { useMutation } from '@tanstack/react-query';
import { MessageSquare } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { unfolded } from '../../../../src/core/delegated.ts';
import { oneLine } from '../../../../src/core/text.ts';
import { Markdown } from '../../markdown/markdown.tsx';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { EmptyState } from '../../ui/notes.tsx';
import { useStore } from '../../ui/store.ts';
import { toastError } from '../../ui/toast.tsx';
import { useChat } from '../state/chat.ts';
import { draftOf } from '../state/draft.ts';
import type { Feed, Log } from '../state/feed.ts';
import { latestOf, openQuestionOf, type Turn } from '../state/turns.ts';
import type { Waiting } from '../state/use-feed.ts';
import { PostCard, WorkCard } from './background.tsx';
import { Fold, Reasoning } from './fold.tsx';
import { Bubble } from './message.tsx';
import { Scroller } from './scroller.tsx';
import { TurnView } from './turn.tsx';

export const COLUMN = 'mx-auto w-full max-w-3xl px-4 md:px-6';

function LiveReply({ feed }: { feed: Feed }): ReactNode {
  const { text, reasoning, notice } = useStore(feed.live);
  return (
    <div className="-mt-4 flex flex-col gap-4">
      {reasoning.trim() && <Reasoning text={reasoning} active={!text} />}
      {text.trim() && <Markdown text={text} />}
      <p role="status" className="flex min-h-5 items-center gap-2.5 text-muted text-sm">
        <span className="ml-0.5 size-2.5 shrink-0 animate-pulse rounded-full bg-accent" />
        {notice || <span className={text || reasoning ? 'sr-only' : ''}>Working…</span>}
      </p>
    </div>
  );
}

function EarlierVersion({ turns }: { turns: Turn[] }): ReactNode {
  const changed = turns.some(
    ({ undo, events }) =>
      (!undo || undo.conflicts) &&
      unfolded(events).some((event) => event.type === 'call_finished' && event.changes?.length),
  );
  const label = (
    <>
      <span className="truncate">Earlier version: {oneLine(turns[0]?.input.text ?? '', 60)}</span>
      {changed && <Badge tone="warn">Its changes remain</Badge>}
    </>
  );
  return (
    <div className="-mb-4">
      <Fold label={label}>
        {turns.map((turn) => (
          <TurnView key={turn.input.seq} turn={turn} isLatest={false} />
        ))}
      </Fold>
    </div>
  );
}

/** Each turn that stands is a group of its own; neighbours that one rewind took back share one. */
function grouped(turns: Turn[]): [Turn, ...Turn[]][] {
  const groups: [Turn, ...Turn[]][] = [];
  for (const turn of turns) {
    const last = groups.at(-1);
    if (turn.supersededBy !== undefined && last?.[0].supersededBy === turn.supersededBy) last.push(turn);
    else groups.push([turn]);
  }
  return groups;
}

export function Transcript({ feed, log, waiting }: { feed: Feed; log: Log; waiting: Waiting[] }): ReactNode {
  const { id, status } = useChat();
  const sent = useStore(draftOf(id), ({ outbox }) => outbox.findLast(({ listed }) => !listed)?.id);
  const earlier = useMutation({ mutationFn: feed.loadEarlier, onError: toastError });
  const latest = latestOf(log.turns);
  const going = status !== 'idle' && latest !== undefined && !latest.end;
  // With no run ahead of it, a message is not queued but about to start.
  const [next, ...queued] = going || status === 'elsewhere' ? [undefined, ...waiting] : waiting;
  // The state can lag behind the events.
  const isUnlogged = ({ id }: { id: string }): boolean =>
    !log.turns.some(({ posts }) => posts.some((it) => it.id === id));
  const bubble = ({ id, text, attachments }: Waiting, caption?: string): ReactNode => (
    <Bubble key={id} text={text} files={attachments.map((name) => ({ name }))} caption={caption} />
  );
  return (
    <Scroller head={log.turns[0]?.input.seq} sent={sent}>
      <section aria-label="Conversation" className={`${COLUMN} flex min-h-full flex-col gap-8 pt-3 pb-8`}>
        {log.more && (
          <Button size="sm" className="self-center" busy={earlier.isPending} onClick={() => earlier.mutate()}>
            Show earlier messages
          </Button>
        )}
        {log.turns.length + waiting.length === 0 && status === 'idle' && (
          <EmptyState icon={MessageSquare} title="No messages yet" />
        )}
        {grouped(log.turns).map((turns) => (
          <Fragment key={turns[0].input.seq}>
            {turns[0].supersededBy === undefined ? (
              <TurnView turn={turns[0]} isLatest={turns[0] === latest} />
            ) : (
              <EarlierVersion turns={turns} />
            )}
            {turns
              .flatMap(({ posts }) => posts)
              .map((post) => (
                <PostCard key={post.id} post={post} />
              ))}
          </Fragment>
        ))}
        {next && bubble(next)}
        {(next || (status !== 'idle' && status !== 'waiting' && !openQuestionOf(latest))) && <LiveReply feed={feed} />}
        {log.state?.posts.filter(isUnlogged).map((post) => (
          <PostCard key={post.id} post={post} />
        ))}
        {log.state?.background.filter(isUnlogged).map((work) => (
          <WorkCard key={work.id} work={work} />
        ))}
        {queued.map((message) => message && bubble(message, 'Queued'))}
      </section>
    </Scroller>
  );
}

import { TriangleAlert } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { citationsOf } from '../../../../src/agent/citations.ts';
import { NO_PROVIDER } from '../../../../src/core/search-providers.ts';
import type { Source } from '../../../../src/core/source.ts';
import { oneLine, plural } from '../../../../src/core/text.ts';
import { SearchOffer } from '../../settings/search/offer.tsx';
import { Badge } from '../../ui/badge.tsx';
import { Callout } from '../../ui/callout.tsx';
import { useChat } from '../state/chat.ts';
import { latestOf, type Turn } from '../state/turns.ts';
import { Fold } from './fold.tsx';

const MAX_UNSEEN = 5;

function Page({ source: { url, title }, children }: { source: Source; children?: ReactNode }): ReactNode {
  const isWeb = /^https?:\/\//i.test(url) && URL.canParse(url);
  return (
    <li className="flex items-center gap-3 text-sm">
      <a
        href={isWeb ? url : undefined}
        title={url}
        target="_blank"
        rel="noreferrer"
        className="group flex min-w-0 flex-1 gap-x-2 rounded-md py-1.5 max-sm:flex-col sm:items-baseline"
      >
        <bdi className="truncate font-medium group-hover:underline">{title || url}</bdi>
        {isWeb && (
          <span className="shrink-0 truncate text-[0.8125rem] text-muted sm:max-w-1/2">{new URL(url).host}</span>
        )}
      </a>
      {children}
    </li>
  );
}

/** The request seemed to need a search, or the model tried one, and there was no provider. */
const wantedSearch = ({ input, events }: Turn): boolean =>
  input.notes.some((note) => note.includes(NO_PROVIDER)) ||
  events.some((event) => event.type === 'call_finished' && event.text.includes(NO_PROVIDER));

export function Sources({ turn }: { turn: Turn }): ReactNode {
  const { log } = useChat();
  const { used, found, unseen } = useMemo(() => {
    const { turns, more } = log();
    const earlier = turns.filter(({ input, supersededBy }) => input.seq < turn.input.seq && supersededBy === undefined);
    const citations = citationsOf([...earlier, turn].flatMap(({ events }) => events));
    // A part of the chat that is not loaded may hold the link.
    return more ? { ...citations, unseen: [] } : citations;
  }, [turn, log]);
  return (
    <>
      {used.length + found.length > 0 && (
        <section aria-label="Sources" className="flex flex-col gap-1 rounded-xl border bg-card px-3.5 py-2.5">
          {used.length > 0 && (
            <>
              <h3 className="font-medium text-muted text-xs">Sources</h3>
              <ul>
                {used.map((source) => (
                  <Page key={source.url} source={source}>
                    <Badge tone={source.cited && source.read ? 'accent' : 'neutral'}>
                      {source.cited ? (source.read ? 'Read and cited' : 'Cited, not opened') : 'Read'}
                    </Badge>
                  </Page>
                ))}
              </ul>
            </>
          )}
          {found.length > 0 && (
            <Fold label={`${plural(found.length, used.length > 0 ? 'more result' : 'result')}, not opened`}>
              <ul>
                {found.map((source) => (
                  <Page key={source.url} source={source} />
                ))}
              </ul>
            </Fold>
          )}
        </section>
      )}
      {unseen.length > 0 && (
        <Callout icon={TriangleAlert} tone="warn">
          {unseen.length === 1 ? 'This link' : 'These links'} came from no page or search in this chat, and may be made
          up:
          {unseen.slice(0, MAX_UNSEEN).map((url) => (
            <span key={url} className="block font-mono text-[0.8125rem]">
              {oneLine(url, 120)}
            </span>
          ))}
          {unseen.length > MAX_UNSEEN && `and ${unseen.length - MAX_UNSEEN} more`}
        </Callout>
      )}
      {wantedSearch(turn) && latestOf(log().turns) === turn && <SearchOffer next="Ask again." />}
    </>
  );
}

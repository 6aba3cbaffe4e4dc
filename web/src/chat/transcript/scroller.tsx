import { ArrowDown } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { IconButton } from '../../ui/button.tsx';

const NEAR_PX = 48;
const FADED_EDGES =
  'before:pointer-events-none before:absolute before:inset-x-0 before:top-0 before:z-10 before:h-3 before:bg-linear-to-b before:from-page after:pointer-events-none after:absolute after:inset-x-0 after:bottom-0 after:h-3 after:bg-linear-to-t after:from-page';

interface ScrollerProps {
  /** Changes when something is added at the top, which must not move what is being read. */
  head: unknown;
  /** Changes when the user has sent something, which brings the end into view. */
  sent: unknown;
  children: ReactNode;
}

/** Keeps the end in view as it grows, until the user scrolls up or opens something. */
export function Scroller({ head, sent, children }: ScrollerProps): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  const place = useRef({ following: true, top: 0, fromEnd: 0 });
  const [away, setAway] = useState(false);

  useLayoutEffect(() => {
    const box = ref.current;
    if (!box) return;
    const listening = new AbortController();
    const measure = (): void => {
      const atEnd = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_PX;
      const wentUp = box.scrollTop < place.current.top && box.scrollHeight - box.scrollTop - box.clientHeight > 1;
      const following = !wentUp && (atEnd || place.current.following);
      place.current = { following, top: box.scrollTop, fromEnd: box.scrollHeight - box.scrollTop };
      setAway(!following && !atEnd);
    };
    const onClick = ({ target }: Event): void => {
      if (target instanceof Element && target.closest('[aria-expanded=false]')) place.current.following = false;
    };
    const observer = new ResizeObserver(() => {
      if (place.current.following) box.scrollTop = box.scrollHeight;
      measure();
    });
    for (const element of [box, ...box.children]) observer.observe(element);
    box.addEventListener('scroll', measure, { signal: listening.signal });
    box.addEventListener('click', onClick, { signal: listening.signal });
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, []);

  useLayoutEffect(() => {
    if (head && ref.current) ref.current.scrollTop = ref.current.scrollHeight - place.current.fromEnd;
  }, [head]);

  useLayoutEffect(() => {
    if (sent) ref.current?.scrollTo({ top: ref.current.scrollHeight });
  }, [sent]);

  return (
    <div className={`relative min-h-0 flex-1 ${FADED_EDGES}`}>
      <div ref={ref} className="relative h-full overflow-y-auto [scrollbar-gutter:stable_both-edges]">
        {children}
      </div>
      {away && (
        <IconButton
          icon={ArrowDown}
          label="Go to the latest message"
          variant="secondary"
          onClick={() => ref.current?.scrollTo({ top: ref.current.scrollHeight })}
          className="absolute bottom-3 left-1/2 -translate-x-1/2 rounded-full! shadow-card"
        />
      )}
    </div>
  );
}

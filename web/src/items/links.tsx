import { Link, type LinkOptions } from '@tanstack/react-router';
import {
  AlarmClock,
  BookUser,
  Brain,
  CalendarDays,
  FileText,
  type LucideIcon,
  Mail,
  MessageSquare,
  StickyNote,
  WandSparkles,
} from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { inert } from '../../../src/core/inert.ts';
import type { ItemRef } from '../../../src/core/item.ts';
import { count } from '../../../src/core/text.ts';

const LISTED = 6;

/** Where each kind of item is shown. `chat` is the session in which the link stands. */
const KINDS: Record<string, { icon: LucideIcon; link(id: string, chat: string): LinkOptions }> = {
  note: { icon: StickyNote, link: (id) => ({ to: '/notes', search: { id } }) },
  document: { icon: FileText, link: (document, id) => ({ to: '/chat/$id', params: { id }, search: { document } }) },
  memory: { icon: Brain, link: (id) => ({ to: '/memory', search: { id } }) },
  skill: { icon: WandSparkles, link: (id) => ({ to: '/skills', search: { id } }) },
  task: { icon: AlarmClock, link: (id) => ({ to: '/tasks', search: { id } }) },
  mail: { icon: Mail, link: (id) => ({ to: '/mail', search: { id } }) },
  event: { icon: CalendarDays, link: (id) => ({ to: '/calendar', search: { id } }) },
  contact: { icon: BookUser, link: (id) => ({ to: '/contacts', search: { id } }) },
  chat: { icon: MessageSquare, link: (id) => ({ to: '/chat/$id', params: { id } }) },
};

export const linkToItem = ({ kind, id }: Pick<ItemRef, 'kind' | 'id'>, chat = ''): LinkOptions | undefined =>
  KINDS[kind]?.link(id, chat);

const CHIP =
  'flex h-7 pointer-coarse:h-9 max-w-full items-center gap-1.5 rounded-lg border bg-card px-2 text-[0.8125rem] hover:bg-hover';

/** The things that a result or a brief is about. */
export function ItemLinks({
  items,
  chat,
  className = '',
}: {
  items: ItemRef[];
  chat: string;
  className?: string;
}): ReactNode {
  const [all, setAll] = useState(false);
  if (items.length === 0) return null;
  return (
    <div className={`flex flex-wrap items-center gap-1.5 ${className}`}>
      {(all ? items : items.slice(0, LISTED)).map(({ kind, id, title }) => {
        const known = KINDS[kind];
        return (
          known && (
            <Link key={`${kind} ${id}`} {...known.link(id, chat)} className={CHIP}>
              <known.icon className="size-3.5 text-muted" />
              <span className="max-w-72 truncate">{inert(title) || 'Untitled'}</span>
            </Link>
          )
        );
      })}
      {!all && items.length > LISTED && (
        <button type="button" className={`${CHIP} text-muted`} onClick={() => setAll(true)}>
          {count(items.length - LISTED)} more
        </button>
      )}
    </div>
  );
}

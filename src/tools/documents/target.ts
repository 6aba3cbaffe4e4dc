import * as z from 'zod';
import { UsageError } from '../../core/errors.ts';
import type { EventOf, LoggedEvent } from '../../core/event.ts';
import type { ToolContext } from '../../core/tool.ts';
import { findItem } from '../items/find.ts';
import { DOCUMENT, type DocumentItem } from './document.ts';

export const HOW_TO_LIST = 'manage_documents with action "list" or "search" shows the ids.';

/** The arguments that name a document. Models often write `id`, as the other families have it. */
export const NAMING = {
  document_id: z.string().max(300).optional().describe('Default: the open one'),
  id: z.string().max(300).optional().meta({ unlisted: true }),
};

/** A blank gives way to the other argument, and is otherwise kept, so that it is not taken for the open document. */
export function namedIn({ document_id, id }: { document_id?: string; id?: string }): string | undefined {
  const [first, second] = new Set([document_id, id].flatMap((it) => it?.trim() || []));
  if (second) throw new UsageError('Nothing was done: document_id and id differ. Give only document_id.');
  return first ?? document_id ?? id;
}

export const openedIn = (open: EventOf<'input'>['open']): string | undefined =>
  open?.find(({ kind }) => kind === DOCUMENT.name)?.id;

/** The document that a call created, read or changed. Only such results have `data.id`; a list has none. */
function workedOn(event: LoggedEvent): string | undefined {
  if (event.type !== 'call_finished' || event.outcome !== 'ok') return undefined;
  return event.items?.find(({ kind, id }) => kind === DOCUMENT.name && id === event.data?.id)?.id;
}

const creates = ({ changes }: EventOf<'call_finished'>): boolean =>
  changes?.some(({ action }) => action === 'created') ?? false;

/**
 * The id of the open document. One that the browser shows stays so while others are read or edited, and gives way only
 * to a new one. Where none is shown, it is the one last worked on.
 */
export function targetOf(events: readonly LoggedEvent[]): string | undefined {
  let target: string | undefined;
  let isShown = false;
  for (const event of events) {
    if (event.type === 'input') {
      if (event.open) target = openedIn(event.open);
      isShown = openedIn(event.open) !== undefined;
    } else if (event.type === 'call_finished' && (!isShown || creates(event))) {
      target = workedOn(event) ?? target;
    }
  }
  return target;
}

/** The document that a call names, or the open one where it names none. A blank name is never taken for that. */
export async function findTarget(named: string | undefined, { data, session }: ToolContext): Promise<DocumentItem> {
  const shelf = data.shelf(DOCUMENT);
  const target = targetOf(session.events);
  const open = target === undefined ? undefined : await shelf.get(target);
  if (named !== undefined) {
    return findItem(shelf, named, open ? `The open document is ${open.id}. ${HOW_TO_LIST}` : HOW_TO_LIST);
  }
  if (!open) throw new UsageError(`Nothing was done: no document is open, so give document_id. ${HOW_TO_LIST}`);
  return open;
}

/**
 * Whether the model knew the whole of this version when it wrote its latest reply. What a call of that same reply
 * showed it came too late, unless the model had written that text itself.
 */
export function hasSeen(events: readonly LoggedEvent[], { id, state }: DocumentItem): boolean {
  const latestReply = events.findLastIndex(({ type }) => type === 'reply');
  return events.some((event, index) => {
    const briefed = event.type === 'input' ? event.briefs?.flatMap(({ items }) => items) : undefined;
    const shown = event.type === 'call_finished' && (index < latestReply || event.changes) ? event.items : undefined;
    return (briefed ?? shown)?.some((it) => it.kind === DOCUMENT.name && it.id === id && it.version === state.version);
  });
}

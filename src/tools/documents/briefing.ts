import type { Brief } from '../../core/brief.ts';
import { eventsOf } from '../../core/event.ts';
import { plural } from '../../core/text.ts';
import type { Turn } from '../../core/tool.ts';
import { roomIn } from '../files/lines.ts';
import { refOf } from '../items/find.ts';
import { DOCUMENT } from './document.ts';
import { hasSeen, openedIn, targetOf } from './target.ts';

const TOOLS = ['edit_document', 'update_document', 'suggest_document', 'manage_documents'];
/** Each version that is sent stays in the conversation, so a long text is left for the model to ask for. */
const MAX_BRIEFED_CHARS = 12_000;

/** Keeps the open document's tools offered, and says of it only what the model does not know yet. */
export async function briefDocuments({ open, session, data, maxChars }: Turn): Promise<Brief[]> {
  const shelf = data.shelf(DOCUMENT);
  const id = open ? openedIn(open) : targetOf(session.events);
  const item = id === undefined ? undefined : await shelf.get(id);
  // A compaction may have cut short whatever came before it.
  const intact = session.visible.slice(session.visible.findLastIndex(({ type }) => type === 'compaction') + 1);
  const known = targetOf(intact);
  if (!item) return known !== undefined && known !== id ? [{ text: 'No document is open now.', items: [] }] : [];

  const { content, language, version } = item.state;
  const ref = refOf(shelf, item);
  const heading = `The open document is "${ref.title}" (id ${item.id}, ${language}).`;
  const quiet: Brief[] = [{ text: '', items: [], tools: TOOLS }];
  const say = (text: string, seen?: number): Brief[] => [
    { text, items: [{ ...ref, version: seen }], marks: ['private'], tools: TOOLS },
  ];
  if (hasSeen(intact, item)) return known === id ? quiet : say(heading);
  if (content.length <= Math.min(MAX_BRIEFED_CHARS, roomIn(maxChars))) {
    return say(`${heading} Its text is now:\n<document>\n${content}\n</document>`, version);
  }
  const pointer = `${heading} It is now at version ${version}, with ${plural(content.length, 'character')}. Read it with manage_documents.`;
  const wasSaid = eventsOf(intact, 'input').some(({ briefs }) => briefs?.some(({ text }) => text === pointer));
  return wasSaid && known === id ? quiet : say(pointer);
}

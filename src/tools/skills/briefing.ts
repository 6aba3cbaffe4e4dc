import type { Brief } from '../../core/brief.ts';
import { eventsOf } from '../../core/event.ts';
import type { ItemRef } from '../../core/item.ts';
import type { SessionView, Turn } from '../../core/tool.ts';
import { refOf } from '../items/find.ts';
import { matching } from './match.ts';
import { instructionsOf, toolsNamedBy } from './present.ts';
import { SKILL, type SkillItem } from './skill.ts';
import { calledName, LOAD_TOOL, published, skillCalled } from './slash.ts';

/** Of `maxChars`, for the skills that come unasked. One that is called by name may take it all. */
const SHARE = 0.5;

/** Whether the model still sees this revision of the skill, as it was given and not cut by a compaction. */
function isInView({ id, revision }: SkillItem, { events, visible }: SessionView): boolean {
  const cut = new Set(eventsOf(events, 'compaction').flatMap(({ cuts }) => Object.keys(cuts)));
  const holds = (items: ItemRef[] = []): boolean =>
    items.some((item) => item.kind === SKILL.name && item.id === id && item.version === revision);
  return visible.some((event) => {
    if (event.type === 'call_finished') return holds(event.items) && !cut.has(event.callId);
    if (event.type !== 'input') return false;
    return event.briefs?.some(({ items }, index) => holds(items) && !cut.has(`m${event.seq}.b${index + 1}`));
  });
}

function briefOf(item: SkillItem, isCalled: boolean, room: number, { data, session }: Turn): Brief {
  const { state: skill, revision } = item;
  const ref = refOf(data.shelf(SKILL), item);
  const opening = isCalled
    ? `With /${skill.name} the user runs their own skill. Carry out its instructions now, for the rest of their message`
    : `The user's own skill ${skill.name} may fit this request. If it does, follow its instructions`;
  const { text, isCut } = instructionsOf(skill, `${opening}:`, room);
  const tools = [...(isCut || skill.files.length > 0 ? [LOAD_TOOL] : []), ...toolsNamedBy(skill)];
  if (!isInView(item, session)) return { text, items: [{ ...ref, version: revision }], marks: ['private'], tools };
  return isCalled ? { text: `${opening}. They are above.`, items: [ref], tools } : { text: '', items: [], tools };
}

/** The skill that the message calls by name, or else those that it matches. Only published ones. */
export async function briefSkills(turn: Turn): Promise<Brief[]> {
  const skills = turn.data.shelf(SKILL);
  const name = calledName(turn.text);
  const called = name === undefined ? undefined : await skillCalled(skills, name);
  if (called?.state.status === 'published') return [briefOf(called, true, turn.maxChars, turn)];
  const found = matching(turn.text, await published(skills));
  return found.map((item) => briefOf(item, false, Math.floor((SHARE * turn.maxChars) / found.length), turn));
}

import { NotFound, UsageError } from '../../core/errors.ts';
import type { Mark } from '../../core/mark.ts';
import { oneLine } from '../../core/text.ts';
import { searchLoosely } from '../items/find.ts';
import { named } from './names.ts';
import type { SkillItem, Skills } from './skill.ts';

const CANDIDATES = 8;

export const marksOf = (shown: SkillItem[]): Mark[] =>
  shown.some(({ state }) => state.unreviewed) ? ['outside', 'private'] : ['private'];

/** An error carries no mark, so it repeats nothing that a stranger wrote, not even a name. */
const listed = (items: SkillItem[]): string =>
  items
    .slice(0, CANDIDATES)
    .map(({ id, state, updatedAt }) => {
      const name = state.unreviewed ? 'an imported skill' : state.name;
      return `\n- ${id}: ${name} (${state.status}, changed ${updatedAt.slice(0, 10)})`;
    })
    .join('');

/** The one skill that a model means by a name or an id. With `inBin`, one in the bin comes before a namesake in use. */
export async function findSkill(skills: Skills, given: string | undefined, inBin = false): Promise<SkillItem> {
  const name = given?.trim();
  if (!name) throw new UsageError('Nothing was done: give the name of the skill. List the skills to see their names.');
  const byName = await named(skills, name, inBin);
  const byId = byName.length === 0 && (await skills.get(name.toLowerCase()));
  const [only, another] = byId ? [byId] : byName;
  if (only && !another) return only;
  const quoted = `"${oneLine(name, 80)}"`;
  if (another)
    throw new UsageError(
      `Nothing was done: more than one skill is called ${quoted}. Give an id as the name, or ask the user which:${listed(byName)}`,
    );
  const near = await searchLoosely((options) => skills.search(name.replaceAll('-', ' '), options), CANDIDATES);
  const advice = near.length > 0 ? `Is it one of these?${listed(near)}` : 'List the skills to see their names.';
  throw new NotFound(`Nothing was done: there is no skill ${quoted}. ${advice}`);
}

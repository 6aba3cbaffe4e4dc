import { UsageError } from '../../core/errors.ts';
import { head } from '../../core/text.ts';
import { MAX_NAME_CHARS, MAX_SKILLS } from './limits.ts';
import type { SkillItem, Skills } from './skill.ts';

/** `text` as the format wants a name: lower-case words of any script, joined by single hyphens. */
export function slugOf(text: string): string {
  const words = text
    .normalize('NFKC')
    .toLowerCase()
    .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu);
  return words?.join('-') ?? '';
}

export const shortened = (slug: string, length = MAX_NAME_CHARS): string => head(slug, length).replace(/-$/, '');

export function checkedName(given: string): string {
  const name = slugOf(given);
  if (!name) throw new UsageError('A skill needs a name of letters or digits, such as weekly-report.');
  if (name.length > MAX_NAME_CHARS) throw new UsageError(`A name can have at most ${MAX_NAME_CHARS} characters.`);
  return name;
}

/** The skills of this name: those outside the bin, or with `inBin` those in it; where there are none, the others. */
export async function named(skills: Skills, name: string, inBin = false): Promise<SkillItem[]> {
  const all = await skills.withTitle(slugOf(name), MAX_SKILLS);
  const wanted = all.filter(({ state }) => (state.status === 'bin') === inBin);
  return wanted.length > 0 ? wanted : all;
}

/** A skill in the bin holds no name. */
export async function isTaken(skills: Skills, name: string, exceptId?: string): Promise<boolean> {
  return (await named(skills, name)).some(({ id, state }) => id !== exceptId && state.status !== 'bin');
}

/** `name`, with a number where another skill has it. */
export async function freeName(skills: Skills, name: string): Promise<string> {
  let free = name;
  for (let copy = 2; await isTaken(skills, free); copy++)
    free = `${shortened(name, MAX_NAME_CHARS - `-${copy}`.length)}-${copy}`;
  return free;
}

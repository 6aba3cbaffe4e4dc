import { Conflict, UsageError } from '../../core/errors.ts';
import { count } from '../../core/text.ts';
import { type Actor, type Changed, changeItem, type Edit } from '../items/change.ts';
import { reverseItems } from '../items/reverse.ts';
import { isMain, isSafePath, problemWith } from './folders.ts';
import { MAX_DESCRIPTION_CHARS, MAX_SKILLS, MAX_SOURCE_CHARS } from './limits.ts';
import { checkedName, freeName, isTaken, slugOf } from './names.ts';
import { SKILL, type Skill, type SkillItem, type Skills, type Status, storedFile } from './skill.ts';
import { bodyOf, type Fields, fieldsOf, withBody, withField } from './source.ts';

export interface Wording extends Fields {
  /** The instructions, or a whole SKILL.md. */
  content?: string;
}

export type SkillEdit = Edit<Skill> & { state: Skill };

const BLANK: Skill = { name: '', description: '', status: 'draft', source: '', files: [], unreviewed: false };

export const TOO_LONG = `SKILL.md can have at most ${count(MAX_SOURCE_CHARS)} characters`;
export const TOO_MANY = `you have ${count(MAX_SKILLS)} skills, which is the limit`;

/** The fields of `content`, where it is a whole SKILL.md and does not just start with a ruled line. */
export async function ownFields(content: string | undefined): Promise<Fields | undefined> {
  const fields = content === undefined ? undefined : await fieldsOf(content);
  return (fields?.name ?? fields?.description) ? fields : undefined;
}

/** `skill` with what is given put in, and the rest of its SKILL.md untouched. Nothing is stored. */
export async function reworded(
  skills: Skills,
  { id, state: skill }: { id?: string; state: Skill },
  wording: Wording,
): Promise<Skill> {
  const { content } = wording;
  const own = await ownFields(content);
  const name = checkedName(wording.name ?? own?.name ?? skill.name);
  const description = wording.description ?? own?.description ?? skill.description;
  if (!description.trim()) throw new UsageError('A skill needs a description: what it does, and when to use it.');
  if (description !== skill.description && description.length > MAX_DESCRIPTION_CHARS)
    throw new UsageError(`A description can have at most ${count(MAX_DESCRIPTION_CHARS)} characters.`);
  if (name !== skill.name && (await isTaken(skills, name, id)))
    throw new Conflict(`There is already a skill called ${name}. Update that one, or choose another name.`);

  let source = own && content ? content : withBody(skill.source, content ?? bodyOf(skill.source));
  if ((content !== undefined || !id) && !bodyOf(source).trim()) throw new UsageError('A skill needs instructions.');
  const written = await fieldsOf(source);
  if (slugOf(written?.name ?? '') !== name) source = await withField(source, 'name', name);
  if (written?.description !== description) source = await withField(source, 'description', description);
  if (source.length > MAX_SOURCE_CHARS) throw new UsageError(`${TOO_LONG}. Move the details to a reference file.`);
  return { ...skill, name, description, source };
}

export async function newDraft(skills: Skills, wording: Wording): Promise<Skill> {
  if ((await skills.count()) >= MAX_SKILLS) throw new Conflict(`Nothing was saved: ${TOO_MANY}. Empty the bin.`);
  return reworded(skills, { state: BLANK }, wording);
}

/** To publish a skill is to vouch for it. One that leaves the bin gets a number if its name has been taken meanwhile. */
export async function withStatus(skills: Skills, item: SkillItem, status: Status): Promise<Skill> {
  const { state } = item;
  const name = state.status === 'bin' && status !== 'bin' ? await freeName(skills, state.name) : state.name;
  const skill = name === state.name ? state : await reworded(skills, item, { name });
  return { ...skill, status, unreviewed: skill.unreviewed && status !== 'published' };
}

export function withFile(skill: Skill, path: string, text: string): SkillEdit {
  if (!isSafePath(path) || isMain(path))
    throw new UsageError('Give file as a path within the skill, such as references/notes.md.');
  const { file, part } = storedFile(path, Buffer.from(text));
  const files = [...skill.files.filter((other) => other.path !== path), file];
  const problem = problemWith(files);
  if (problem) throw new UsageError(`Nothing was saved: ${problem}.`);
  const isThere = skill.files.some((other) => other.path === path && other.hash === file.hash);
  return isThere ? { state: skill } : { state: { ...skill, files }, parts: [part] };
}

/** Changes a skill only if it is still as someone saw it, so that nobody publishes or overwrites text unseen. */
export function changeSeen(
  skills: Skills,
  seen: Pick<SkillItem, 'id' | 'revision'>,
  edit: (item: SkillItem) => Promise<Edit<Skill>>,
  actor?: Actor,
): Promise<Changed<Skill>> {
  const checked = (item: SkillItem): Promise<Edit<Skill>> => {
    if (item.revision !== seen.revision)
      throw new Conflict('The skill was changed elsewhere in the meantime, so nothing was done. Look at it again.');
    return edit(item);
  };
  return changeItem(skills, seen.id, checked, actor);
}

export const reverseSkills = reverseItems(SKILL, {
  async settle(skills, id) {
    const item = await skills.get(id);
    if (!item || item.state.status === 'bin' || !(await isTaken(skills, item.state.name, id))) return undefined;
    const name = await freeName(skills, item.state.name);
    await changeItem(skills, id, async (now) => ({ state: await reworded(skills, now, { name }) }));
    return `as ${name}, since its name has been taken`;
  },
});

import type { Effect } from '../../core/effect.ts';
import { UsageError } from '../../core/errors.ts';
import { revealed } from '../../core/inert.ts';
import { byteSize, joined } from '../../core/text.ts';
import type { ToolContext } from '../../core/tool.ts';
import { newDraft, reworded, type SkillEdit, type Wording, withFile, withStatus } from './edit.ts';
import { textOf } from './files.ts';
import { findSkill } from './find.ts';
import { filledIn } from './from-session.ts';
import { SKILL, type SkillItem, type Skills, type Status } from './skill.ts';

/** More than anyone reads in a question. */
const MAX_QUESTION_CHARS = 100_000;

export type Action = 'create' | 'update' | 'rename' | 'publish' | 'unpublish' | 'delete' | 'restore';

export interface Request extends Wording {
  action: Action;
  new_name?: string;
  file?: string;
}

/** A change that is worked out and not yet made. */
export interface Proposal {
  action: Action;
  before?: SkillItem;
  edit: SkillEdit;
  effect: Effect;
}

const instruct = (text: string): Effect => ({ kind: 'instruct', what: 'skill', text: revealed(text) });

/** Once it is published its files are trusted too, so they are all shown. */
async function toReview(skills: Skills, { id, state }: SkillItem): Promise<Effect> {
  let text = state.source;
  for (const file of state.files)
    text += `\n\n=== ${file.path} ===\n${(await textOf(skills, id, file)) ?? `[Not text; ${byteSize(file.bytes)}]`}`;
  if (text.length > MAX_QUESTION_CHARS)
    throw new UsageError(
      'Not published: this imported skill is too long to review here. The user can review and publish it on the Skills page of the web app.',
    );
  return { kind: 'instruct', what: 'skill', text: revealed(text), imported: true };
}

async function ofWording(
  skills: Skills,
  before: SkillItem,
  request: Request,
): Promise<Pick<Proposal, 'edit' | 'effect'>> {
  const { action, new_name: name, description, content, file } = request;
  if (action === 'rename' && !name) throw new UsageError('Nothing was done: give new_name.');
  if (file ? !content : !(name ?? description ?? content))
    throw new UsageError('Nothing was done: give content (the whole new text) or description.');
  const state = await reworded(skills, before, { name, description, content: file ? undefined : content });
  if (!file || !content) return { edit: { state }, effect: instruct(state.source) };
  return {
    edit: withFile(state, file, content),
    effect: instruct(joined(state.source, `=== ${file} ===\n${content}`)),
  };
}

/** A model may repeat what the skill says already. */
const isReworded = ({ state }: SkillItem, { description, content }: Wording): boolean =>
  [description, content].some((text) => text && text !== state.description && !state.source.includes(text.trim()));

function statusAfter(action: Action, now: Status): Status {
  if (action === 'publish') return 'published';
  if (action === 'delete') return 'bin';
  return now === (action === 'restore' ? 'bin' : 'published') ? 'draft' : now;
}

export async function propose(request: Request, { data, session }: ToolContext): Promise<Proposal> {
  const skills = data.shelf(SKILL);
  const { action } = request;
  if (action === 'create') {
    if (request.file) throw new UsageError('Create the skill without file, then add the file with update.');
    const state = await newDraft(skills, await filledIn(request, session.events));
    return { action, edit: { state }, effect: instruct(state.source) };
  }
  const before = await findSkill(skills, request.name, action === 'restore');
  if (action === 'update' || action === 'rename')
    return { action, before, ...(await ofWording(skills, before, request)) };
  if (request.file) throw new UsageError(`Nothing was done: ${action} is for a whole skill, and takes no file.`);
  if (action === 'publish' && isReworded(before, request))
    throw new UsageError(
      'Nothing was done: publish does not change the text. Use update first, then publish by name alone.',
    );
  const state = await withStatus(skills, before, statusAfter(action, before.state.status));
  const change = { action, before, edit: { state } };
  if (action === 'unpublish' || action === 'delete') return { ...change, effect: { kind: 'change', what: 'a skill' } };
  const isUnseen = action === 'publish' && before.state.unreviewed;
  return { ...change, effect: isUnseen ? await toReview(skills, before) : instruct(state.source) };
}

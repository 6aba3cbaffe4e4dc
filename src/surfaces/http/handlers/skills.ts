import { Conflict } from '../../../core/errors.ts';
import { changeItem, createItem } from '../../../tools/items/change.ts';
import { getItem, searchLoosely } from '../../../tools/items/find.ts';
import { changeSeen, newDraft, reworded, withStatus } from '../../../tools/skills/edit.ts';
import { textOf } from '../../../tools/skills/files.ts';
import { SKILL, type SkillItem } from '../../../tools/skills/skill.ts';
import { bodyOf } from '../../../tools/skills/source.ts';
import { importSkills } from '../../../tools/skills/transfer.ts';
import type { ResponseOf } from '../api/index.ts';
import type { skillRoutes } from '../api/skills.ts';
import type { Handlers } from '../handler.ts';

const shown = ({ state, ...item }: SkillItem): ResponseOf<'GET /api/skills/{id}'> => ({
  ...item,
  ...state,
  content: bodyOf(state.source),
});

export const skillHandlers: Handlers<keyof typeof skillRoutes> = {
  async 'GET /api/skills'({ data, query: { status: tag, q, limit, offset } }) {
    const skills = data.shelf(SKILL);
    const found = q.trim()
      ? (await searchLoosely((options) => skills.search(q, { ...options, tag }), offset + limit + 1)).slice(offset)
      : await skills.list({ tag, limit: limit + 1, offset });
    const [published, draft, bin] = await Promise.all([
      skills.count('published'),
      skills.count('draft'),
      skills.count('bin'),
    ]);
    return { skills: found.slice(0, limit).map(shown), more: found.length > limit, counts: { published, draft, bin } };
  },
  async 'POST /api/skills'({ data, body }) {
    const skills = data.shelf(SKILL);
    return shown((await createItem(skills, { state: await newDraft(skills, body) })).after);
  },
  'POST /api/skills/import': ({ data, body }) =>
    importSkills(
      data,
      body.files.map(({ path, content }) => ({ path, content: Buffer.from(content, 'base64') })),
    ),
  'GET /api/skills/{id}': async ({ data, params }) => shown(await getItem(data.shelf(SKILL), params.id)),
  async 'GET /api/skills/{id}/files'({ data, params }) {
    const skills = data.shelf(SKILL);
    const { id, state } = await getItem(skills, params.id);
    return Promise.all(state.files.map(async (file) => ({ ...file, text: (await textOf(skills, id, file)) ?? null })));
  },
  async 'PATCH /api/skills/{id}'({ data, params: { id }, body: { revision, status, ...wording } }) {
    const skills = data.shelf(SKILL);
    const { after } = await changeSeen(skills, { id, revision }, async (item) => {
      const state = Object.keys(wording).length > 0 ? await reworded(skills, item, wording) : item.state;
      return { state: await withStatus(skills, { ...item, state }, status ?? state.status) };
    });
    return shown(after ?? (await getItem(skills, id)));
  },
  async 'DELETE /api/skills/{id}'({ data, params }) {
    await changeItem(data.shelf(SKILL), params.id, ({ state }) => {
      if (state.status !== 'bin') throw new Conflict('Only a skill in the bin can be deleted for good.');
      return { state: undefined };
    });
  },
};

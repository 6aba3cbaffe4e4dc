import { decodeText } from '../../core/decode.ts';
import { QuiverError } from '../../core/errors.ts';
import type { SkillFile, Skills } from './skill.ts';

export async function contentOf(skills: Skills, id: string, { hash }: SkillFile): Promise<Uint8Array> {
  const content = await skills.part(id, hash);
  if (!content) throw new QuiverError('A file of the skill is no longer stored. Import the skill again.');
  return content;
}

/** A file as both the model and a reviewer read it. Undefined for one that is not text. */
export async function textOf(skills: Skills, id: string, file: SkillFile): Promise<string | undefined> {
  return decodeText(await contentOf(skills, id, file));
}

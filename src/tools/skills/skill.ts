import { createHash } from 'node:crypto';
import * as z from 'zod';
import type { Item, ItemKind, Part, Shelf } from '../../core/shelf.ts';

export const Status = z.enum(['published', 'draft', 'bin']);
export type Status = z.infer<typeof Status>;

/** `hash` is the key of the part that holds the content. Parts are never replaced, so any earlier state can come back. */
const SkillFile = z.object({ path: z.string(), hash: z.string(), bytes: z.number() });
export type SkillFile = z.infer<typeof SkillFile>;

const Skill = z.object({
  name: z.string(),
  description: z.string(),
  status: Status,
  /** SKILL.md, exactly. */
  source: z.string(),
  files: z.array(SkillFile),
  /** It was imported and has never been published, so it is a stranger's text. */
  unreviewed: z.boolean(),
  /** Its fingerprint when it was imported. */
  origin: z.string().optional(),
});
export type Skill = z.infer<typeof Skill>;
export type SkillItem = Item<Skill>;
export type Skills = Shelf<Skill>;

const sha256 = (content: string | Uint8Array): string => createHash('sha256').update(content).digest('hex');

export function fingerprintOf({ source, files }: Pick<Skill, 'source' | 'files'>): string {
  return sha256(JSON.stringify([source, files.map(({ path, hash }) => `${hash} ${path}`).sort()]));
}

export function storedFile(path: string, content: Uint8Array): { file: SkillFile; part: Part } {
  const hash = sha256(content);
  return { file: { path, hash, bytes: content.length }, part: { key: hash, meta: null, content } };
}

export const SKILL: ItemKind<Skill> = {
  name: 'skill',
  State: Skill,
  title: ({ name }) => name,
  text: ({ name, source }) => `${name}\n${source}`,
  // An import finds what it has brought before by the fingerprints.
  tags: (skill) => [skill.status, fingerprintOf(skill), ...(skill.origin ? [skill.origin] : [])],
};

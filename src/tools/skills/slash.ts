import { existsSync } from 'node:fs';
import { UsageError } from '../../core/errors.ts';
import type { UserData } from '../../core/shelf.ts';
import { nearest } from '../../core/text.ts';
import type { ToolStatus } from '../../core/tool.ts';
import { MAX_SKILLS } from './limits.ts';
import { named } from './names.ts';
import { SKILL, type SkillItem, type Skills } from './skill.ts';

/** Skills are brought in, unasked or by name, only while this tool is permitted. */
export const LOAD_TOOL = 'skill_load';

interface Caller {
  data: UserData;
  toolbox: { status: ToolStatus[] };
}

/** The NAME of a message that starts with `/NAME`. */
export const calledName = (text: string): string | undefined =>
  /^\s*\/([\p{L}\p{N}][\p{L}\p{M}\p{N}-]{0,99})(?:\s|$)/u.exec(text)?.[1];

export const published = (skills: Skills): Promise<SkillItem[]> => skills.list({ tag: 'published', limit: MAX_SKILLS });

export async function skillCalled(skills: Skills, name: string): Promise<SkillItem | undefined> {
  const found = await named(skills, name);
  return found.find(({ state }) => state.status === 'published') ?? found[0];
}

export function whyNotRunnable({ state: { name, status } }: SkillItem): string | undefined {
  if (status === 'bin') return `The skill ${name} is in the bin. Restore and publish it first.`;
  return status === 'draft' ? `The skill ${name} is a draft. Publish it first.` : undefined;
}

const whyOff = ({ toolbox }: Caller): string | undefined =>
  toolbox.status.find(({ name, permitted }) => name === LOAD_TOOL && !permitted)?.reason;

/** Each `/NAME` that would run a skill. */
export async function runnableNames(caller: Caller): Promise<string[]> {
  return whyOff(caller) ? [] : (await published(caller.data.shelf(SKILL))).map(({ state }) => `/${state.name}`);
}

/**
 * Whether a message runs a skill, which its briefing will then bring in. Throws where it names one that cannot run.
 * A path such as `/tmp` starts an ordinary message. `commands` are the surface's own, each with its slash.
 */
export async function checkSkillCall(text: string, caller: Caller, commands: string[] = []): Promise<boolean> {
  const name = calledName(text);
  if (name === undefined) return false;
  const skill = await skillCalled(caller.data.shelf(SKILL), name);
  if (skill?.state.status !== 'published' && existsSync(`/${name}`)) return false;
  if (skill) {
    const off = whyOff(caller);
    const problem = off ? `Skills are off here (${LOAD_TOOL}: ${off}).` : whyNotRunnable(skill);
    if (problem) throw new UsageError(problem);
    return true;
  }
  if (/^\d|\p{Lu}/u.test(name)) return false;
  const guess = nearest(`/${name}`, [...commands, ...(await runnableNames(caller))]);
  throw new UsageError(
    commands.length > 0
      ? `There is no /${name}. The nearest is ${guess}; /help lists them.`
      : `There is no skill /${name}.${guess ? ` The nearest is ${guess}.` : ''} To send this as a message, start it with another word.`,
  );
}

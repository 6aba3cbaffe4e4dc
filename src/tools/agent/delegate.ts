import * as z from 'zod';
import { shortfallOf } from '../../core/delegated.ts';
import { QuiverError } from '../../core/errors.ts';
import { DEFAULT_PROFILE, profilesOf, type Task, type TaskReport } from '../../core/subagents.ts';
import { head, oneLine } from '../../core/text.ts';
import { defineTool, type ToolContext } from '../../core/tool.ts';

const MAX_TASKS = 8;
const MAX_TEXT_CHARS = 50_000;
const LISTED_CHANGES = 10;
const CUT = '… [The rest is in its artifact.]';

const Given = z.object({
  goal: z.string().trim().min(1).max(MAX_TEXT_CHARS),
  context: z.string().max(MAX_TEXT_CHARS).optional().describe('What it must know. It cannot see this chat.'),
  profile: z.string().optional(),
});

function taskOf(given: z.infer<typeof Given>, { outside }: ToolContext): Task {
  const profiles = profilesOf(outside.facilities.subagents);
  const name = given.profile?.trim() || DEFAULT_PROFILE;
  const profile = profiles.get(name);
  if (!profile) {
    const names = [...profiles.keys()].join(', ');
    throw new QuiverError(
      `There is no profile "${oneLine(name, 40)}", so nothing was started. Leave it out, or use one of: ${names}.`,
    );
  }
  return { ...given, profile: { ...profile, name } };
}

/** The facts come from its log, and only the summary from its model. The summary gets what they leave of `room`. */
function describe(
  { agent, ending, summary, changes, refused, artifact }: TaskReport,
  room: number,
  { workspace }: ToolContext,
): string {
  const shortfall = shortfallOf(ending);
  const listed = changes.slice(0, LISTED_CHANGES).map(({ action, path }) => `${action} ${workspace.show(path)}`);
  const more = changes.length > listed.length ? ` and ${changes.length - listed.length} more` : '';
  const facts = [
    `Task ${agent} ${shortfall ? 'did not finish' : 'finished'} (artifact ${artifact}).${shortfall ? ` ${oneLine(shortfall, 300)}` : ''}`,
    `Changes: ${listed.join(', ') || 'none'}${more}.`,
    ...(refused.length > 0 ? [`Refused: ${refused.join(', ')}.`] : []),
  ].join('\n');
  const left = room - facts.length - 3;
  return `${facts}\n${summary.length > left ? head(summary, Math.max(0, left - CUT.length)) + CUT : summary}`.trimEnd();
}

export const delegateTasks = defineTool({
  name: 'delegate_tasks',
  description: 'Hand independent tasks to sub-agents, which work in parallel and each report back.',
  input: z.object({ tasks: z.array(Given).min(1).max(MAX_TASKS) }),
  // Each call of a sub-agent is decided on by itself.
  effects: () => [{ kind: 'converse' }],
  async run({ tasks }, context) {
    const reports = await context.delegate(tasks.map((task) => taskOf(task, context)));
    const room = Math.floor(context.maxChars / reports.length);
    return {
      ok: reports.some(({ ending }) => ending.reason === 'done'),
      text: reports.map((report) => describe(report, room, context)).join('\n\n'),
      data: {
        tasks: reports.map(({ agent, ending, summary, changes, artifact }) => ({
          agent,
          outcome: ending.reason,
          summary: head(summary, room),
          changes: changes.slice(0, LISTED_CHANGES),
          artifact,
        })),
      },
      items: [
        ...new Map(reports.flatMap(({ items }) => items).map((item) => [`${item.kind} ${item.id}`, item])).values(),
      ],
      marks: [...new Set(reports.flatMap(({ marks }) => marks))],
    };
  },
});

export const listSubagentProfiles = defineTool({
  name: 'list_subagent_profiles',
  description: 'List the profiles that a sub-agent can be given.',
  input: z.object({}),
  helpers: ['delegate_tasks'],
  effects: () => [],
  async run(_, { outside }) {
    const profiles = [...profilesOf(outside.facilities.subagents)].map(([name, { instructions: _, ...profile }]) => ({
      name,
      ...profile,
    }));
    const lines = profiles.map(({ name, description, tools: { enabled, disabled } = {}, model }) =>
      [
        `- ${name}: ${description}`,
        enabled && `Only these tools: ${enabled.join(', ') || 'none'}.`,
        disabled?.length && `Without: ${disabled.join(', ')}.`,
        model && `Model: ${model}.`,
      ]
        .filter(Boolean)
        .join(' '),
    );
    return { text: lines.join('\n'), data: { profiles } };
  },
});

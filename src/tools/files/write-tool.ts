import type { Change } from '../../core/change.ts';
import { defineTool, type ToolContext, type ToolDefinition } from '../../core/tool.ts';
import { FILE_MARKS, writing } from './access.ts';
import { describeWrites } from './changes.ts';
import { commitWrites } from './commit.ts';
import { Draft } from './draft.ts';
import type { PlannedWrite } from './entry.ts';

const VERBS: Record<Change['action'], string> = { created: 'Created', modified: 'Changed', deleted: 'Deleted' };
/** The model wrote the change, so it needs only enough of the diff to see where it landed. */
const MAX_ECHO_CHARS = 1200;

interface WriteToolDefinition<Input> extends Omit<ToolDefinition<Input>, 'effects' | 'preview' | 'run' | 'marks'> {
  /** The real path of all that `draft` may touch. */
  paths(input: Input, context: ToolContext): Promise<string[]>;
  draft(input: Input, draft: Draft, context: ToolContext): Promise<void>;
}

/** A tool that only drafts its changes. Its effects, preview, writing and report all follow from that. */
export function defineWriteTool<Input>(definition: WriteToolDefinition<Input>): ToolDefinition<Input> {
  const { paths, draft: fill, ...tool } = definition;
  const plan = async (input: Input, context: ToolContext): Promise<PlannedWrite[]> => {
    const draft = new Draft(context);
    await fill(input, draft, context);
    return draft.plan();
  };
  return defineTool({
    ...tool,
    marks: FILE_MARKS,
    effects: async (input, context) => writing(await paths(input, context)),
    preview: async (input, context) => describeWrites(await plan(input, context), context.signal),
    async run(input, context) {
      const changes = await commitWrites(await plan(input, context), context);
      const files = changes.map(({ path, action }) => ({ path: context.workspace.show(path), action }));
      const text = changes.map((change) => summary(change, changes.length, context)).join('\n');
      return { text: text || 'Nothing changed: the new text is the same as the old.', data: { files }, changes };
    },
  });
}

function summary({ action, path, diff }: Change, files: number, { workspace }: ToolContext): string {
  const line = `${VERBS[action]} ${workspace.show(path)}`;
  return action === 'modified' && diff !== '' && diff.length <= MAX_ECHO_CHARS / files ? `${line}\n${diff}` : line;
}

/** What the document tools must also do when a document is a draft. */
import * as z from 'zod';
import { QuiverError } from '../../../core/errors.ts';
import type { ToolContext, ToolDefinition, ToolResult } from '../../../core/tool.ts';
import type { Reverser } from '../../../core/undo.ts';
import { DOCUMENT } from '../../documents/document.ts';
import { DRAFT_TAG } from '../../documents/envelope.ts';
import { copyDraft } from './copies.ts';
import { isDraft } from './draft.ts';

const DRAFTS_CHECKED = 1000;

/** An error may list a reply among other documents, or quote the one that the call named. */
async function markedIfOfReply(error: unknown, input: unknown, { data }: ToolContext): Promise<ToolResult> {
  if (!(error instanceof QuiverError)) throw error;
  const said = `${JSON.stringify(input)} ${error.message}`.toLowerCase();
  const drafts = await data.shelf(DOCUMENT).list({ tag: DRAFT_TAG, limit: DRAFTS_CHECKED });
  const isMeant = drafts.some(
    ({ id, state }) => state.envelope?.thread && (said.includes(id) || said.includes(state.title.toLowerCase())),
  );
  if (!isMeant) throw error;
  return { ok: false, text: error.message, marks: ['outside', 'private'] };
}

export function mindingDrafts(tool: ToolDefinition<unknown>): ToolDefinition<unknown> {
  return {
    ...tool,
    async run(input, context) {
      const result = await tool.run(input, context).catch((error: unknown) => markedIfOfReply(error, input, context));
      const warnings = await Promise.all((result.changes ?? []).map(({ id }) => id && copyDraft(context, id)));
      const shown = await Promise.all((result.items ?? []).map(({ id }) => context.data.shelf(DOCUMENT).get(id)));
      const draft = shown.find((item) => isDraft(item) && item.id === result.data?.id);
      return {
        ...result,
        ...(draft && { data: { ...result.data, draft_id: draft.id } }),
        text: [result.text, ...warnings.filter(Boolean)].join('\n'),
        // A reply has a stranger's subject.
        ...(shown.some((item) => item?.state.envelope?.thread) && { marks: ['outside', 'private'] }),
      };
    },
  };
}

const Steps = z.array(z.object({ id: z.string() }));

export function reversingDrafts(reverse: Reverser): Reverser {
  return async (steps, options) => {
    const report = await reverse(steps, options);
    const irreversible = [...(report.irreversible ?? [])];
    for (const id of new Set(Steps.parse(steps).map((step) => step.id))) {
      const why = await copyDraft(options, id);
      if (why) irreversible.push({ what: "a draft's copy on the mail server", why });
    }
    return { ...report, irreversible };
  };
}

import type * as z from 'zod';
import type { Mark } from '../../core/mark.ts';
import { defineTool, type ToolContext, type ToolDefinition, type ToolResult } from '../../core/tool.ts';
import { type Action, BlockInput, BulkInput, MarkInput, OneMessage, StateInput } from './input.ts';
import type { Tidying } from './tidy.ts';

const SHARED: { marks: Mark[]; helpers: string[] } = { marks: ['outside', 'private'], helpers: ['search_emails'] };

const one = (action: Action, { uid, account, folder }: OneMessage): Tidying => ({
  action,
  uids: [uid],
  account,
  folder,
});

const tidy = async (request: Tidying, context: ToolContext): Promise<ToolResult> =>
  (await import('./tidy.ts')).tidy(request, context);

function tidyingTool<Input>(
  name: string,
  description: string,
  input: z.ZodType<Input>,
  requestOf: (input: Input) => Tidying,
): ToolDefinition<Input> {
  return {
    ...SHARED,
    name,
    description,
    input,
    effects: async (given, context) => (await import('./tidy.ts')).tidyEffects(requestOf(given), context),
    run: (given, context) => tidy(requestOf(given), context),
  };
}

export const tidyingTools: ToolDefinition<unknown>[] = [
  tidyingTool('archive_email', 'Move one mail to the archive.', OneMessage, (input) => one('archive', input)),
  tidyingTool('delete_email', 'Move one mail to Trash.', OneMessage, (input) => one('delete', input)),
  tidyingTool('mark_email_read', 'Mark one mail as read or unread.', MarkInput, (input) =>
    one(input.read === false ? 'mark_unread' : 'mark_read', input),
  ),
  {
    ...tidyingTool('bulk_email', 'Archive, delete or mark many mails at once.', BulkInput, (input) => input),
    coveredBy: ['archive_email', 'delete_email', 'mark_email_read'],
  },
  defineTool({
    ...SHARED,
    name: 'manage_email_state',
    description: 'Flag (star) a mail, mark it done or move it back to the inbox; list or unblock blocked senders.',
    input: StateInput,
    effects: ({ action }) => (action === 'list_blocked' ? [] : [{ kind: 'change', what: 'mail' }]),
    async run({ action, uid = '', ...rest }, context) {
      if (action !== 'list_blocked' && action !== 'unblock') return tidy(one(action, { uid, ...rest }), context);
      const { listBlocked, unblock } = await import('./block-tools.ts');
      return action === 'unblock' ? unblock({ uid, ...rest }, context) : listBlocked(context);
    },
  }),
  defineTool({
    ...SHARED,
    name: 'block_sender',
    description: "Move a sender's mail to Junk, now and from now on.",
    input: BlockInput,
    effects: () => [{ kind: 'change', what: 'mail' }],
    run: async (input, context) => (await import('./block-tools.ts')).blockSender(input, context),
  }),
];

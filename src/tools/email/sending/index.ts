import type { ToolDefinition } from '../../../core/tool.ts';
import { aiDraftEmailReply, draftEmail, draftEmailReply } from './draft-tools.ts';
import { replyToEmail, sendEmail } from './send-tools.ts';
import { unsubscribeEmail } from './unsubscribe.ts';

export const sendingTools: ToolDefinition<unknown>[] = [
  draftEmail,
  draftEmailReply,
  aiDraftEmailReply,
  sendEmail,
  replyToEmail,
  unsubscribeEmail,
];

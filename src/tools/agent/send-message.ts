import { basename } from 'node:path';
import * as z from 'zod';
import { QuiverError } from '../../core/errors.ts';
import type { ChatMessage } from '../../core/outside.ts';
import { defineTool, type ToolContext } from '../../core/tool.ts';
import { reading } from '../files/access.ts';
import { readWhole } from '../files/content.ts';
import { locateFile } from '../files/locate.ts';

/** The most that Telegram takes from a bot. */
const MAX_FILE_BYTES = 50_000_000;

async function fileAt(path: string, context: ToolContext): Promise<ChatMessage['file']> {
  const file = await locateFile(path, context);
  const bytes = await readWhole(file, context.signal, MAX_FILE_BYTES);
  if (bytes.length === 0) throw new QuiverError(`${file.name} is empty, and Telegram takes no empty file.`);
  return { name: basename(file.path), bytes };
}

export const sendMessage = defineTool({
  name: 'send_message',
  appears: 'attended',
  onlyOn: 'telegram',
  readsFilesAs: 'read_file',
  description: 'Send the user a file, buttons or a progress note. Your final answer is sent without this.',
  input: z.object({
    text: z.string().trim().min(1).max(20_000),
    file: z.string().optional().describe('Path'),
    buttons: z.array(z.string().trim().min(1).max(64)).max(12).optional(),
  }),
  effects: async ({ file }, context) => [{ kind: 'converse' }, ...(await reading(file ? [file] : [], context))],
  async run({ text, file, buttons = [] }, context) {
    const { outside, session, signal } = context;
    if (!outside.sendToChat) throw new QuiverError('There is no Telegram chat here. Say it in your answer.');
    const message = { sessionId: session.chat, text, buttons, file: file ? await fileAt(file, context) : undefined };
    await outside.sendToChat(message, signal);
    return { text: buttons.length > 0 ? "Sent. A pressed button will come as the user's next message." : 'Sent.' };
  },
});

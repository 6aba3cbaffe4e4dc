import * as z from 'zod';
import { BotToken, Scalars } from '../../../config/schema.ts';
import type { RouteTable } from './route.ts';

export const telegramRoutes = {
  'GET /api/telegram': {
    summary: 'How the Telegram bot is, and your paired chat',
    access: 'user',
    response: z.object({
      state: z.enum(['off', 'connecting', 'connected', 'failing']),
      problem: z.string().nullable(),
      username: z.string().nullable().describe("The bot's."),
      chat: z.object({ name: z.string(), pairedAt: z.string() }).nullable(),
      settings: z
        .object({ baseUrl: z.string(), locked: z.string().nullable() })
        .nullable()
        .describe('Only for an admin.'),
    }),
  },
  'PUT /api/telegram/bot': {
    summary: "Set the bot's token, and the address of the Bot API that it is for",
    access: 'admin',
    body: z.strictObject({ token: BotToken, baseUrl: Scalars.shape.base_url.unwrap() }),
  },
  'DELETE /api/telegram/bot': { summary: "Remove the bot's token", access: 'admin' },
  'POST /api/telegram/code': {
    summary: 'A code that pairs the chat that sends it with you. It works once, for ten minutes.',
    access: 'user',
    response: z.object({ code: z.string(), expiresAt: z.string(), link: z.string().nullable() }),
  },
  'DELETE /api/telegram/chat': { summary: 'Unpair your chat', access: 'user' },
} satisfies RouteTable;

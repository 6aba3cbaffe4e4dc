import * as z from 'zod';
import { Destination, Notice } from '../../../core/delivery.ts';
import { type RouteTable, wholeNumber } from './route.ts';

const Shown = Notice.omit({ key: true })
  .extend({
    id: z.string(),
    at: z.string(),
    read: z.boolean(),
    delivery: z
      .object({
        destination: Destination,
        status: z.enum(['waiting', 'sent', 'failed']),
        problem: z.string().nullable().describe('Why the latest attempt failed.'),
        nextAt: z.string().nullable(),
      })
      .nullable()
      .describe('Null for one that is only in the app.'),
  })
  .meta({ id: 'Notice' });
export type ShownNotice = z.infer<typeof Shown>;

const Settings = z.object({
  destination: Destination.describe('Where what is bound for the app goes as well.'),
  telegram: z.string().nullable(),
  email: z.object({
    account: z.string().nullable(),
    accounts: z.array(z.object({ id: z.string(), address: z.string() })),
  }),
  ntfy: z.object({ url: z.string(), hasToken: z.boolean() }).nullable(),
});
export type NoticeSettings = z.infer<typeof Settings>;

const Token = z
  .string()
  .trim()
  .max(500)
  .regex(/^[!-~]*$/, { error: 'must have no spaces or letters outside ASCII' })
  .describe('Left out, the saved token stays if the server is the same. Empty clears it.');

export const noticeRoutes = {
  'GET /api/notices': {
    summary: 'Your notices, newest first',
    access: 'user',
    query: z.object({ limit: wholeNumber(1, 1000).default(30) }),
    response: z.object({ notices: z.array(Shown), total: z.number() }),
  },
  'GET /api/notices/unread': {
    summary: 'How many notices are unread, and the start of the latest few',
    access: 'user',
    response: z.object({ count: z.number(), latest: z.array(Shown) }),
  },
  'POST /api/notices/read': { summary: 'Mark all your notices as read', access: 'user' },
  'POST /api/notices/{id}/read': { summary: 'Mark a notice as read', access: 'user' },
  'POST /api/notices/{id}/retry': { summary: 'Try again to send a notice that has not arrived', access: 'user' },
  'GET /api/notice-settings': { summary: 'Where your notices can go', access: 'user', response: Settings },
  'PATCH /api/notice-settings': {
    summary: 'Choose your default destination, the account that mails you, or your ntfy topic',
    access: 'user',
    body: z.strictObject({
      destination: Destination.optional(),
      account: z.string().max(100).optional(),
      ntfy: z
        .strictObject({ url: z.string().trim().max(2000), token: Token.optional() })
        .nullable()
        .optional(),
    }),
    response: Settings,
  },
  'POST /api/notice-settings/test': {
    summary: 'Send a test notice, and wait for the outcome',
    access: 'user',
    body: z.strictObject({ destination: Destination }),
  },
} satisfies RouteTable;

import * as z from 'zod';
import { Action, MAX_CHANGED, MAX_QUERY_CHARS } from '../../../tools/email/input.ts';
import { type RouteTable, wholeNumber } from './route.ts';

const OWN = { access: 'user', family: 'email' } as const;
const Name = z.string().max(1000);
const Switch = z.enum(['true', 'false']).optional();

const Person = z.object({ name: z.string(), address: z.string() });

const MailFolder = z.object({
  path: z.string(),
  name: z.string(),
  role: z.enum(['inbox', 'drafts', 'sent', 'archive', 'junk', 'trash', 'all', 'flagged']).optional(),
  messages: z.number().optional(),
  unread: z.number().optional(),
});
export type MailFolder = z.infer<typeof MailFolder>;

const Heading = z.object({
  id: z.string().describe('The `uid` of the mail tools. A message gets a new one when it is moved.'),
  account: z.string().describe('Its id.'),
  folder: z.string().describe('Its path.'),
  from: Person,
  to: z.array(Person),
  subject: z.string(),
  date: z.string(),
  unread: z.boolean(),
  flagged: z.boolean(),
  answered: z.boolean(),
  done: z.boolean(),
});

const MailSummary = Heading.extend({ snippet: z.string(), hasAttachments: z.boolean() }).meta({ id: 'MailSummary' });
export type MailSummary = z.infer<typeof MailSummary>;

const MailMessage = Heading.extend({
  cc: z.array(Person),
  replyTo: z.array(Person),
  text: z.string(),
  html: z.string().optional().describe('Sanitised: no script, style, class, id, form or remote image.'),
  blockedImages: z.number().describe('How many remote images were left out.'),
  attachments: z.array(z.object({ index: z.number(), name: z.string(), type: z.string(), bytes: z.number() })),
}).meta({ id: 'MailMessage' });
export type MailMessage = z.infer<typeof MailMessage>;

export const mailRoutes = {
  'GET /api/mail/accounts': {
    ...OWN,
    summary: 'Your accounts that have mail, the default first',
    response: z.array(
      z.object({ id: z.string(), name: z.string(), address: z.string(), problem: z.string().optional() }),
    ),
  },
  'GET /api/mail/folders': {
    ...OWN,
    summary: "An account's folders, those with a role first",
    query: z.object({ account: Name.optional() }),
    response: z.array(MailFolder),
  },
  'GET /api/mail/messages': {
    ...OWN,
    summary: 'Mail, the latest first. Without `folder`: the inbox, or with `q` every folder. Without `account`: all.',
    query: z.object({
      account: Name.optional(),
      folder: Name.optional().describe('A path or a role.'),
      q: z.string().max(MAX_QUERY_CHARS).optional(),
      unread: Switch,
      limit: wholeNumber(1, 200).default(50),
      offset: wholeNumber(0, 1_000_000).default(0),
    }),
    response: z.object({
      messages: z.array(MailSummary),
      total: z.number(),
      more: z.boolean(),
      problems: z.array(z.string()).describe('Accounts or folders that could not be read, while others could.'),
    }),
  },
  'GET /api/mail/messages/{id}': { ...OWN, summary: 'One message. It is not marked as read.', response: MailMessage },
  'GET /api/mail/messages/{id}/attachments/{index}': {
    ...OWN,
    summary: 'Download an attachment',
    produces: ['application/octet-stream'],
  },
  'POST /api/mail/changes': {
    ...OWN,
    summary: 'Mark, flag, archive or delete messages. Deleting from Trash answers 409 without `forGood`.',
    body: z.strictObject({
      ids: z.array(Name).min(1).max(MAX_CHANGED),
      action: Action.describe('`delete` moves to Trash, and `unarchive` to the inbox from anywhere.'),
      forGood: z.boolean().optional(),
    }),
    response: z.object({
      changed: z.array(z.object({ id: z.string(), newId: z.string().optional(), folder: z.string() })),
      problems: z.array(z.string()).describe('Why some were not changed. If none was, the answer is an error.'),
    }),
  },
} satisfies RouteTable;

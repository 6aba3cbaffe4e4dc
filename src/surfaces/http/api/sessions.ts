import * as z from 'zod';
import { Change } from '../../../core/change.ts';
import { SessionEvent } from '../../../core/event.ts';
import { MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS, MAX_MESSAGE_CHARS } from '../../../core/limits.ts';
import { Usage } from '../../../core/model.ts';
import { Answer } from '../../../core/question.ts';
import { Leftover } from '../../../core/undo.ts';
import { Mode as Modes, SessionState, Status } from '../../server/entry.ts';
import { Label, type RouteTable, wholeNumber } from './route.ts';

const Mode = Modes.describe('`chat` offers no tools. `plan` only reads, and ends with a plan to approve.');
export type Mode = z.infer<typeof Mode>;

const Session = z
  .object({
    id: z.string(),
    title: z.string(),
    workspace: z.string(),
    createdAt: z.string(),
    updatedAt: z.string(),
    pinned: z.boolean(),
    archived: z.boolean(),
    status: Status,
  })
  .meta({ id: 'Session' });
export type Session = z.infer<typeof Session>;

const Event = z.intersection(SessionEvent, z.object({ seq: z.number(), at: z.string() })).meta({ id: 'Event' });

export type State = SessionState;

const Delta = z.object({
  type: z.literal('delta'),
  after: z.number(),
  kind: z.enum(['text', 'reasoning', 'retract', 'notice']),
  text: z.string(),
});

const StreamEvent = z.union([Event, Delta, SessionState]);
export type StreamEvent = z.infer<typeof StreamEvent>;

const Text = z.string().max(MAX_MESSAGE_CHARS);
const ModelId = z
  .string()
  .max(4096)
  .optional()
  .describe("An id from /api/models. Default: the session's, or the server's.");

/** The part of a receipt that a program needs. The events hold the rest. */
export const RunReport = z
  .object({
    session: z.string(),
    reason: z.string().describe('Why the run ended: `done`, `planned`, `failed`, `interrupted`, `stuck` or a limit.'),
    message: z.string().optional(),
    answer: z.string().nullable(),
    changes: z.array(Change.omit({ diff: true })),
    calls: z.array(z.object({ name: z.string(), outcome: z.string() })),
    irreversible: z.array(Leftover),
    usage: Usage.extend({ cost: z.number().optional() }).optional(),
  })
  .meta({ id: 'RunReport' });
export type RunReport = z.infer<typeof RunReport>;

export const sessionRoutes = {
  'GET /api/sessions': {
    summary: 'Your sessions, pinned first and then latest first',
    access: 'user',
    query: z.object({
      q: z.string().max(500).optional().describe('Words to find in titles and messages, archived ones too.'),
      archived: z.enum(['true', 'false']).default('false'),
      limit: wholeNumber(1, 500).default(50),
      offset: wholeNumber(0, 1e7).default(0),
    }),
    response: z.object({ sessions: z.array(Session.extend({ excerpt: z.string().optional() })), more: z.boolean() }),
  },
  'POST /api/sessions': {
    summary: 'Start a session. Its first message makes a good title, which is shortened.',
    access: 'user',
    body: z.strictObject({ title: Text.default('') }),
    response: Session,
  },
  'GET /api/sessions/{id}': {
    summary: 'A session, with the model and mode of its latest message',
    access: 'user',
    response: Session.extend({ model: z.string().nullable().describe('Null until it has one.'), mode: Mode }),
  },
  'PATCH /api/sessions/{id}': {
    summary: 'Rename, pin or archive a session',
    access: 'user',
    body: z.strictObject({ title: Label, pinned: z.boolean(), archived: z.boolean() }).partial(),
    response: Session,
  },
  'DELETE /api/sessions/{id}': { summary: 'Stop a session and delete it for good', access: 'user' },
  'GET /api/sessions/{id}/events': {
    summary: "A session's latest turns, as events",
    access: 'user',
    query: z.object({
      turns: wholeNumber(1, 1000).default(20),
      before: wholeNumber(1, 1e9).optional().describe('Only the events before this `seq`.'),
    }),
    response: z.object({
      events: z.array(Event),
      standing: z.array(Event).describe('The offer and the plan that were in force when these turns began.'),
      more: z.boolean(),
    }),
  },
  'GET /api/sessions/{id}/stream': {
    summary: 'Follow a session: the events after a `seq`, the reply so far, and then all that happens',
    access: 'user',
    query: z.object({ after: wholeNumber(0, 1e9).default(0).describe('The Last-Event-ID header overrides it.') }),
    produces: ['text/event-stream'],
    event: StreamEvent,
  },
  'GET /api/sessions/{id}/export': {
    summary: 'A session as a Markdown file, or as JSON Lines of its events',
    access: 'user',
    query: z.object({ format: z.enum(['markdown', 'jsonl']).default('markdown') }),
    produces: ['text/markdown', 'application/jsonl'],
  },
  'POST /api/sessions/{id}/attachments': {
    summary: 'Upload a file for a message to refer to',
    access: 'user',
    query: z.object({ name: Label }),
    upload: true,
    maxBytes: MAX_ATTACHMENT_BYTES,
    response: z.object({ id: z.string(), name: z.string() }),
  },
  'POST /api/sessions/{id}/messages': {
    summary: 'Send a message. Its run goes on in the background, after any before it.',
    access: 'user',
    body: z.strictObject({
      id: z
        .string()
        .regex(/^[\w-]{1,64}$/)
        .optional()
        .describe('Your own name for it. Sending it again does nothing.'),
      text: Text,
      attachments: z
        .array(z.strictObject({ id: z.string().max(64), name: Label }))
        .max(MAX_ATTACHMENTS)
        .default([]),
      mode: Mode.optional().describe("Default: the session's."),
      model: ModelId,
      open: z
        .array(z.strictObject({ kind: Label, id: Label }))
        .max(5)
        .optional()
        .describe('What the user has open beside the chat, such as a `document`.'),
      steer: z.boolean().default(false).describe('Lets a run that is going read the text at its next round.'),
      replaces: z
        .int()
        .min(1)
        .optional()
        .describe('The `seq` of a message to take back, with all that followed it. Its attachments are kept.'),
    }),
    response: z.object({ id: z.string() }),
  },
  'POST /api/sessions/{id}/continue': {
    summary: 'Go on with a run that was stopped, failed or reached a limit, or review its plan again',
    access: 'user',
    body: z.strictObject({ model: ModelId }),
  },
  'POST /api/sessions/{id}/stop': {
    summary: 'Stop the run, and take back the messages that it had not reached',
    access: 'user',
    response: z.object({ unsent: z.array(z.string()) }),
  },
  'POST /api/sessions/{id}/answer': {
    summary: 'Answer the question that has this `seq`',
    access: 'user',
    body: z.strictObject({ question: z.int().min(1), answer: Answer }),
  },
  'POST /api/sessions/{id}/undo': {
    summary: 'Reverse the run whose message has this `seq`',
    access: 'user',
    body: z.strictObject({
      run: z.int().min(1),
      force: z.boolean().default(false).describe('Also overwrite what has been changed since, keeping a copy.'),
    }),
    response: z.object({
      reversed: z.array(z.string()),
      conflicts: z.array(Leftover),
      irreversible: z.array(Leftover),
      backup: z.string().optional(),
    }),
  },
  'POST /api/runs': {
    summary: 'Run a task with nobody to ask, and wait for its end',
    access: 'user',
    body: z.strictObject({
      text: Text.trim().min(1, { error: 'must not be empty' }),
      session: z.string().max(64).optional().describe('Default: a new one.'),
      mode: Mode.default('agent'),
      model: ModelId,
      allow: z.array(Label).max(200).default([]).describe('Tools whose calls are approved in advance; `*` for all.'),
      wait: z.boolean().default(true).describe('With false, the answer comes at once and holds only `session`.'),
    }),
    response: RunReport.partial().required({ session: true }),
  },
} satisfies RouteTable;

import * as z from 'zod';
import type { RouteTable } from './route.ts';
import { RunReport } from './sessions.ts';

const Part = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({
    type: z.literal('image_url'),
    image_url: z.object({ url: z.string().describe('A base64 `data:` URL. No other address is fetched.') }),
  }),
]);
const Content = z.union([z.string(), z.array(Part)], {
  error: 'must be text or image_url parts: Quiver takes no audio or files here',
});

const ownTools = 'Quiver calls its own tools and never yours';

/** Fields that only tune sampling are passed over. Those that an answer would silently fail to honour are refused. */
export const ChatRequest = z.object({
  model: z.string().max(4096).default('quiver').describe('`quiver` for the default, or an id from /v1/models.'),
  messages: z
    .array(
      z.object({
        role: z.enum(['system', 'developer', 'user', 'assistant'], { error: `must not be a tool's: ${ownTools}` }),
        content: Content.nullish(),
      }),
    )
    .min(1)
    .max(5000),
  stream: z.boolean().nullish(),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
  n: z.literal(1, { error: 'must be 1' }).nullish(),
  tool_choice: z
    .enum(['auto', 'none'], { error: `must be "auto" or "none": ${ownTools}` })
    .nullish()
    .describe('`none` runs in chat mode.'),
  response_format: z.object({ type: z.literal('text', { error: 'must be "text"' }) }).nullish(),
});
export type ChatRequest = z.infer<typeof ChatRequest>;

const Model = z.object({ id: z.string(), object: z.literal('model'), created: z.number(), owned_by: z.string() });

const Chunk = z.looseObject({
  object: z.literal('chat.completion.chunk'),
  choices: z.array(
    z.object({
      index: z.number(),
      delta: z.object({ role: z.string(), content: z.string(), reasoning_content: z.string() }).partial(),
      finish_reason: z.string().nullable(),
    }),
  ),
});

export const openAiRoutes = {
  'GET /v1/models': {
    summary: 'The models, as OpenAI lists them',
    access: 'user',
    response: z.object({
      object: z.literal('list'),
      data: z.array(Model),
    }),
  },
  'GET /v1/models/{id}': { summary: 'One of them', access: 'user', response: Model },
  'POST /v1/chat/completions': {
    summary: "Talk to the agent through OpenAI's protocol",
    access: 'user',
    body: ChatRequest,
    maxBytes: 48_000_000,
    response: z.object({
      id: z.string(),
      object: z.literal('chat.completion'),
      created: z.number(),
      model: z.string(),
      choices: z.array(
        z.object({
          index: z.number(),
          message: z.object({ role: z.literal('assistant'), content: z.string() }),
          finish_reason: z.enum(['stop', 'length']),
        }),
      ),
      usage: z
        .object({ prompt_tokens: z.number(), completion_tokens: z.number(), total_tokens: z.number() })
        .optional(),
      quiver: RunReport,
    }),
    produces: ['application/json', 'text/event-stream'],
    event: Chunk,
  },
} satisfies RouteTable;

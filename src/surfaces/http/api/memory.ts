import * as z from 'zod';
import { MAX_QUERY_CHARS, MemoryText, Source } from '../../../tools/memory/memory.ts';
import { type RouteTable, wholeNumber } from './route.ts';

const Memory = z
  .object({
    id: z.string(),
    text: z.string(),
    pinned: z.boolean(),
    standing: z
      .boolean()
      .describe('It opens every chat. All do while all fit in 200 tokens; after that, the pinned ones that fit.'),
    source: Source.describe('Where its present wording came from.'),
    statedAt: z.string().describe('When it was last given or reworded.'),
    createdAt: z.string(),
    revision: z.number(),
  })
  .meta({ id: 'Memory' });
export type Memory = z.infer<typeof Memory>;

const SearchState = z.object({
  model: z.string().nullable().describe('The embedding model. Null: search is by keywords alone.'),
  pending: z.number().describe('How many memories the model has yet to index.'),
  failure: z.string().nullable().describe('Why the model does not work. Search is by keywords meanwhile.'),
});
export type SearchState = z.infer<typeof SearchState>;

const shared = { access: 'user', family: 'memory' } as const;

export const memoryRoutes = {
  'GET /api/memory': {
    summary: 'Your memories: pinned first and then latest first, or with `q` the best matches first',
    ...shared,
    query: z.object({
      q: z.string().max(MAX_QUERY_CHARS).optional(),
      limit: wholeNumber(1, 200).default(50),
      offset: wholeNumber(0, 10_000_000).default(0),
    }),
    response: z.object({
      memories: z.array(Memory),
      more: z.boolean(),
      total: z.number().describe('How many you have, whatever `q` is.'),
      search: SearchState,
    }),
  },
  'POST /api/memory': {
    summary: 'Add a memory',
    ...shared,
    body: z.object({ text: MemoryText, pinned: z.boolean().optional() }),
    response: z.object({
      memory: Memory,
      merged: z.boolean().describe('It was already there, and has taken the new wording.'),
      similar: z.array(Memory).describe('Others that it may repeat or overrule. They are kept.'),
    }),
  },
  'GET /api/memory/{id}': { summary: 'One memory', ...shared, response: Memory },
  'PATCH /api/memory/{id}': {
    summary: 'Reword, pin or unpin a memory. 409 if it is no longer at `revision`',
    ...shared,
    body: z.object({ revision: z.int(), text: MemoryText.optional(), pinned: z.boolean().optional() }),
    response: Memory,
  },
  'DELETE /api/memory/{id}': { summary: 'Delete a memory for good', ...shared },
} satisfies RouteTable;

import * as z from 'zod';
import { Scalars, SearchChoice } from '../../../config/schema.ts';
import { SearchProvider } from '../../../core/facilities.ts';
import type { RouteTable } from './route.ts';

const State = z.object({
  provider: SearchChoice.nullable().describe('Null until an admin has chosen one, or none.'),
  baseUrl: z.string().nullable(),
  hasKey: z.boolean(),
  locked: z.string().nullable().describe('Why it cannot be changed here.'),
});

const Service = {
  baseUrl: Scalars.shape.base_url,
  apiKey: Scalars.shape.api_key.describe('Left out, the saved key stays if the provider and the server are the same.'),
};

export const webSearchRoutes = {
  'GET /api/web-search': { summary: 'The search provider', access: 'admin', response: State },
  'PUT /api/web-search': {
    summary: 'Choose the search provider. One that needs an address or a key is tried first.',
    access: 'admin',
    body: z.strictObject({ provider: SearchChoice, ...Service }),
    response: State,
  },
  'POST /api/web-search/test': {
    summary: 'Make one search with a provider, and save nothing',
    access: 'admin',
    body: z.strictObject({ provider: SearchProvider, ...Service }),
    response: z.object({ message: z.string() }),
  },
} satisfies RouteTable;

import * as z from 'zod';
import { identify } from './discover.ts';
import { type ApiName, addressOf, type Endpoint, fetchJson } from './endpoint.ts';
import { EndpointFailure, WRONG_ADDRESS } from './failure.ts';

const LIST_TIMEOUT_MS = 15_000;

const Ids = z
  .object({ data: z.array(z.object({ id: z.string() })).nullable() })
  .transform(({ data }) => (data ?? []).map(({ id }) => id));
const Tags = z
  .object({ models: z.array(z.object({ name: z.string() })).nullable() })
  .transform(({ models }) => (models ?? []).map(({ name }) => name));

const LISTS: Record<ApiName, { path: string; query?: Record<string, string>; shape: z.ZodType<string[]> }> = {
  openai: { path: 'models', shape: Ids },
  anthropic: { path: '/v1/models', query: { limit: '1000' }, shape: Ids },
  ollama: { path: '/api/tags', shape: Tags },
};

async function fetchList(endpoint: Endpoint, signal: AbortSignal): Promise<string[] | undefined> {
  const api = await identify(endpoint, signal);
  const { path, query, shape } = LISTS[api];
  return shape.safeParse(await fetchJson({ ...endpoint, api }, path, { query, signal })).data;
}

export async function listModels(
  endpoint: Endpoint,
  { signal, timeoutMs = LIST_TIMEOUT_MS }: { signal?: AbortSignal; timeoutMs?: number } = {},
): Promise<string[]> {
  const address = addressOf(endpoint);
  const deadline = AbortSignal.timeout(timeoutMs);
  const either = AbortSignal.any(signal ? [signal, deadline] : [deadline]);
  const models = await fetchList(endpoint, either).catch((error: unknown) => {
    if (!deadline.aborted) throw error;
    throw new EndpointFailure(
      `${address} did not answer within ${timeoutMs / 1000} s`,
      'Restart it, or correct its address.',
    );
  });
  if (!models) throw new EndpointFailure(`${address} gave no list of models`, WRONG_ADDRESS);
  return models;
}

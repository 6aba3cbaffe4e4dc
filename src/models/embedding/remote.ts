import * as z from 'zod';
import { QuiverError } from '../../core/errors.ts';
import { head } from '../../core/text.ts';
import { addressOf, type Endpoint, fetchJson } from '../remote/endpoint.ts';
import { Refusal } from '../remote/failure.ts';
import type { Backend } from './embedder.ts';

/** Fits the smallest window in any script, so a refusal of this much is not about length. */
const SHORT_CHARS = 100;
/** Servers do not agree on how to say that a text is too long. */
const MAYBE_TOO_LONG = [400, 413, 422, 500];

const Answer = z.object({
  data: z.array(z.object({ index: z.number().optional(), embedding: z.array(z.number()).min(1) })),
});

/** Speaks OpenAI's embeddings API, which Ollama serves too, below /v1. */
export function remoteBackend(endpoint: Endpoint, model: string): Backend {
  const path = /^\/(api(\/chat)?\/?)?$/.test(new URL(endpoint.baseUrl).pathname) ? '/v1/embeddings' : 'embeddings';

  async function request(input: string[], signal: AbortSignal): Promise<Float32Array[]> {
    const data = Answer.safeParse(await fetchJson(endpoint, path, { body: { model, input }, signal })).data?.data;
    if (data?.length !== input.length)
      throw new QuiverError(`${addressOf(endpoint)} did not answer with an embedding for each text.`);
    return data.sort((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => Float32Array.from(embedding));
  }

  /** A batch that is refused is sent text by text, and a text that is refused is halved. */
  async function embed(texts: string[], signal: AbortSignal): Promise<Float32Array[]> {
    try {
      return await request(texts, signal);
    } catch (error) {
      const [first = ''] = texts;
      if (!(error instanceof Refusal && MAYBE_TOO_LONG.includes(error.status))) throw error;
      if (texts.length === 1 && first.length <= SHORT_CHARS) throw error;
      const vectors: Float32Array[] = [];
      for (const text of texts.length > 1 ? texts : [head(first, first.length >> 1)])
        vectors.push(...(await embed([text], signal)));
      return vectors;
    }
  }
  return { embed, close: async () => undefined };
}

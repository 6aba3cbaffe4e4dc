import type { Dialect } from '../remote/dialect.ts';
import { ChunkReader } from './reply.ts';
import { requestBody } from './request.ts';

/** The chat completions API, as OpenAI and the many servers that follow it speak it. */
export const openAi: Dialect = {
  title: 'an OpenAI-compatible endpoint',
  path: 'chat/completions',
  framing: 'events',
  body: requestBody,
  reader: (onDelta) => new ChunkReader(onDelta),
};

import type { Dialect } from '../remote/dialect.ts';
import { lineReader } from './reply.ts';
import { requestBody } from './request.ts';

/** Ollama's own API. Its OpenAI-compatible one cannot set the window, and silently cuts a prompt that exceeds it. */
export const ollama: Dialect = {
  title: 'Ollama',
  path: '/api/chat',
  framing: 'lines',
  body: requestBody,
  reader: lineReader,
};

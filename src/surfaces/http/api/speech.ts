import * as z from 'zod';
import { Scalars } from '../../../config/schema.ts';
import { MAX_VOICE_BYTES } from '../../../core/limits.ts';
import type { RouteTable } from './route.ts';
import { Preparation } from './settings.ts';

const SpeechSetup = z.object({
  model: z.string().nullable(),
  baseUrl: z.string().nullable(),
  hasKey: z.boolean(),
  problem: z.string().nullable().describe('Why what is saved cannot be used.'),
  localProblem: z.string().nullable().describe('Why no model can run on this machine.'),
  offered: z.array(z.object({ name: z.string(), label: z.string(), bytes: z.number() })),
  change: Preparation.nullable().describe('How the latest choice is getting on.'),
});
export type SpeechSetup = z.infer<typeof SpeechSetup>;

export const speechRoutes = {
  'GET /api/speech': {
    summary: 'Why speech cannot be transcribed, if it cannot',
    access: 'user',
    response: z.object({ problem: z.string().nullable() }),
  },
  'POST /api/speech/transcriptions': {
    summary: 'The words of a recording of up to five minutes; empty where nobody spoke. It is not kept.',
    access: 'user',
    query: z.object({ language: z.string().max(40).optional() }),
    upload: true,
    maxBytes: MAX_VOICE_BYTES,
    response: z.object({ text: z.string() }),
  },
  'GET /api/speech/settings': { summary: 'The transcriber', access: 'admin', response: SpeechSetup },
  'PUT /api/speech/settings': {
    summary: 'Choose the transcriber. It is downloaded and tested in the background, and saved if it works.',
    access: 'admin',
    body: z.strictObject({
      model: Scalars.shape.model.describe('A model of the server; without one, a name to download or a ggml file.'),
      baseUrl: Scalars.shape.base_url,
      apiKey: Scalars.shape.api_key.nullable().describe('Null removes it. Left out, it is kept for the same address.'),
    }),
  },
  'DELETE /api/speech/settings': { summary: 'Stop transcribing speech', access: 'admin' },
  'DELETE /api/speech/settings/change': {
    summary: 'Cancel a choice. A later try resumes the download.',
    access: 'admin',
  },
} satisfies RouteTable;

import * as z from 'zod';
import { Fixable, QuiverError } from '../../../core/errors.ts';
import type { Facilities } from '../../../core/facilities.ts';
import { parseJson } from '../../../core/json.ts';
import { createRedactor } from '../../../core/secrets.ts';
import { oneLine } from '../../../core/text.ts';
import { networkCause, readBody, send } from '../../../host/http.ts';
import { RECOGNIZE_TIMEOUT_MINUTES, type Recognizer } from './recognizer.ts';

const DEFAULT_MODEL = 'whisper-1';
const MAX_ANSWER_BYTES = 4_000_000;

const Heard = z.object({
  start: z.number(),
  end: z.number(),
  text: z.string(),
  no_speech_prob: z.number().nullish(),
  avg_logprob: z.number().nullish(),
});
const Answer = z.object({ text: z.string(), segments: z.array(Heard).catch([]) });
const Refusal = z.object({ error: z.string().or(z.object({ message: z.string() }).transform((it) => it.message)) });

/** Whisper's own rule for a window in which nobody spoke. */
const isInvented = (heard: z.infer<typeof Heard>): boolean =>
  (heard.no_speech_prob ?? 0) > 0.6 && (heard.avg_logprob ?? 0) < -1;

function adviceFor(status: number): string {
  if (status === 401 || status === 403) return 'Check its API key.';
  if (status === 429 || status >= 500) return 'Try again later.';
  return 'Check its address, which usually ends in /v1, and the name of the model.';
}

/** A server with OpenAI's `/audio/transcriptions`. */
export function endpoint(baseUrl: string, { model, api_key }: Facilities['transcription']): Recognizer {
  const url = new URL(baseUrl);
  url.pathname = `${url.pathname.replace(/(\/audio\/transcriptions)?\/*$/, '')}/audio/transcriptions`;
  const server = `The transcription server at ${url.host}`;

  async function post(wav: Buffer, fields: Record<string, string>, stop: AbortSignal): Promise<[number, string]> {
    const form = new FormData();
    for (const [name, value] of Object.entries(fields)) form.set(name, value);
    form.set('file', new Blob([new Uint8Array(wav)], { type: 'audio/wav' }), 'sound.wav');
    const encoded = new Response(form);
    const headers = { ...Object.fromEntries(encoded.headers), ...(api_key && { authorization: `Bearer ${api_key}` }) };
    const body = new Uint8Array(await encoded.arrayBuffer());
    const late = AbortSignal.timeout(RECOGNIZE_TIMEOUT_MINUTES * 60_000);
    try {
      const response = await send(url, { method: 'POST', headers, body, signal: AbortSignal.any([stop, late]) });
      return [response.statusCode ?? 0, await readBody(response, MAX_ANSWER_BYTES)];
    } catch (error) {
      stop.throwIfAborted();
      const cause = late.aborted ? `${RECOGNIZE_TIMEOUT_MINUTES} minutes passed` : networkCause(error);
      throw new Fixable(`${server} did not answer: ${cause}`, 'Start it, or correct its address.');
    }
  }

  let format = 'verbose_json';
  return async (wav, language, signal) => {
    const ask = (): Promise<[number, string]> =>
      post(wav, { model: model ?? DEFAULT_MODEL, response_format: format, ...(language && { language }) }, signal);
    let [status, body] = await ask();
    // Some models have no timestamps to give.
    if (status >= 400 && format !== 'json' && /response_format|verbose_json/.test(body)) {
      format = 'json';
      [status, body] = await ask();
    }
    const json = parseJson(body);
    const said = Refusal.safeParse(json).data?.error;
    if (status >= 300 || said) {
      const reason = said ? `: ${oneLine(createRedactor([api_key], {}).all(said), 200).replace(/\.$/, '')}` : '';
      throw new Fixable(`${server} refused (status ${status})${reason}`, adviceFor(status));
    }
    const answer = Answer.safeParse(json).data;
    if (!answer) throw new QuiverError(`${server} answered with no transcript. ${adviceFor(status)}`);
    if (answer.segments.length === 0) return [{ start: 0, end: Infinity, text: answer.text }];
    return answer.segments.filter((heard) => !isInvented(heard));
  };
}

import type { IncomingMessage } from 'node:http';
import * as z from 'zod';
import { QuiverError } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import { oneLine } from '../../core/text.ts';
import { NetworkError, readBody, send } from '../../host/http.ts';

export interface Endpoint {
  baseUrl: string;
  apiKey: string | undefined;
}

const MAX_ERROR_BYTES = 64_000;
const LIST_TIMEOUT_MS = 15_000;
const MAX_LIST_BYTES = 16_000_000;

const Explanation = z.union([z.string(), z.object({ message: z.string() }).transform((error) => error.message)]);
const ErrorObject = z.union([
  z.object({ error: Explanation }).transform((body) => body.error),
  z.object({ detail: Explanation }).transform((body) => body.detail),
  Explanation,
]);
const ErrorBody = z.union([ErrorObject, z.array(ErrorObject).transform((list) => list.join(' '))]);
const ModelList = z.object({ data: z.array(z.object({ id: z.string() })).nullable() });

/** The address without its credentials or query, fit to be shown. */
export function addressOf({ baseUrl }: Endpoint): string {
  const url = new URL(baseUrl);
  return url.origin + url.pathname.replace(/\/+$/, '');
}

/** What a server's error body says, on one line. An HTML error page says nothing worth showing. */
export function explanationOf(body: string): string {
  const text = ErrorBody.safeParse(parseJson(body)).data ?? (body.trimStart().startsWith('<') ? '' : body);
  return oneLine(text, 300).replace(/\.$/, '');
}

function fixFor(status: number, said: string, endpoint: Endpoint): string {
  const keyPlaces = 'api_key in the config or QUIVER_API_KEY, or run `quiver setup`';
  if (status === 401 || status === 403 || /api.?key/i.test(said)) {
    return endpoint.apiKey ? `It refused the API key: correct ${keyPlaces}.` : `It needs an API key: set ${keyPlaces}.`;
  }
  if (status === 429) return 'Wait and try again, or check the quota of your account.';
  if (/context|too long/i.test(said))
    return 'Set context_window to what the server really has, and start a new session or use `quiver session trim`.';
  if (/model/i.test(said) && status < 500) return 'Check --model; `quiver doctor` lists the models that it serves.';
  if (status < 400 || status === 404 || status === 405) return 'Check base_url; it usually ends in /v1.';
  return status >= 500 ? "Try again, or look at the server's log." : '';
}

/** Sends a request and returns a successful response. Any other outcome is one line that gives the cause and the fix. */
export async function callEndpoint(
  endpoint: Endpoint,
  path: string,
  { body, signal }: { body?: string; signal: AbortSignal },
): Promise<IncomingMessage> {
  const url = new URL(endpoint.baseUrl);
  url.pathname = `${url.pathname.replace(/\/+$/, '').replace(/\/chat\/completions$/, '')}/${path}`;
  const headers = {
    ...(body && { 'content-type': 'application/json' }),
    ...(endpoint.apiKey && { authorization: `Bearer ${endpoint.apiKey}` }),
  };
  const response = await send(url, { method: body ? 'POST' : 'GET', headers, body, signal }).catch((error: unknown) => {
    if (!(error instanceof NetworkError)) throw error;
    const fix = 'Start the server, correct base_url, or run `quiver setup`.';
    throw new QuiverError(`Cannot reach ${addressOf(endpoint)}: ${error.message}. ${fix}`, { cause: error });
  });
  const status = response.statusCode ?? 0;
  if (status < 300) return response;
  let said = explanationOf(await readBody(response, MAX_ERROR_BYTES).catch(() => ''));
  if (endpoint.apiKey) said = said.replaceAll(endpoint.apiKey, '[key]');
  const message = `${addressOf(endpoint)} answered ${status}${said && ` (${said})`}. ${fixFor(status, said, endpoint)}`;
  throw new QuiverError(message.trim());
}

export async function listModels(
  endpoint: Endpoint,
  { signal, timeoutMs = LIST_TIMEOUT_MS }: { signal?: AbortSignal; timeoutMs?: number } = {},
): Promise<string[]> {
  const deadline = AbortSignal.timeout(timeoutMs);
  const body = await callEndpoint(endpoint, 'models', {
    signal: AbortSignal.any(signal ? [signal, deadline] : [deadline]),
  })
    .then((response) => readBody(response, MAX_LIST_BYTES))
    .catch((error: unknown) => {
      if (!deadline.aborted) throw error;
      throw new QuiverError(
        `${addressOf(endpoint)} did not answer within ${timeoutMs / 1000} s. Restart it, or correct base_url.`,
      );
    });
  const list = ModelList.safeParse(parseJson(body));
  if (!list.success) {
    throw new QuiverError(`${addressOf(endpoint)} gave no list of models. Check base_url; it usually ends in /v1.`);
  }
  return (list.data.data ?? []).map((model) => model.id);
}

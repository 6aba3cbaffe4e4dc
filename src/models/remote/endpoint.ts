import type { IncomingMessage } from 'node:http';
import type { ModelChoice } from '../../core/endpoint.ts';
import { parseJson } from '../../core/json.ts';
import { NetworkError, readBody, send } from '../../host/http.ts';
import { BrokenOff, Refusal, Unreachable } from './failure.ts';

export type ApiName = NonNullable<ModelChoice['api']>;

export interface Endpoint {
  baseUrl: string;
  apiKey: string | undefined;
  /** Until it is known, requests are sent as to an OpenAI-compatible server. */
  api?: ApiName;
}

export interface EndpointRequest {
  /** Sent as JSON by POST. */
  body?: unknown;
  query?: Record<string, string>;
  signal: AbortSignal;
}

const MAX_ERROR_BYTES = 64_000;
const MAX_JSON_BYTES = 16_000_000;

/** The address without its credentials or query, fit to be shown. */
export function addressOf({ baseUrl }: Endpoint): string {
  const url = new URL(baseUrl);
  return url.origin + url.pathname.replace(/\/+$/, '');
}

/** A `path` that starts with a slash is below the server's root, which is the address without its /v1 or /api. */
function urlOf({ baseUrl }: Endpoint, path: string, query: Record<string, string>): URL {
  const url = new URL(baseUrl);
  const base = url.pathname
    .replace(/\/+$/, '')
    .replace(/\/chat\/completions$|(?<=\/api)\/chat$|(?<=\/v1)\/messages$/, '');
  url.pathname = path.startsWith('/') ? base.replace(/\/(v1|api)$/, '') + path : `${base}/${path}`;
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return url;
}

function headersFor({ api, apiKey }: Endpoint): Record<string, string> {
  if (api === 'anthropic') return { 'anthropic-version': '2023-06-01', ...(apiKey && { 'x-api-key': apiKey }) };
  return apiKey ? { authorization: `Bearer ${apiKey}` } : {};
}

/** Servers reject a whole request over one lone surrogate. */
export function wellFormedJson(value: unknown): string {
  return JSON.stringify(value, (_key, part: unknown) => (typeof part === 'string' ? part.toWellFormed() : part));
}

/** Sends a request and returns a successful response. Any other outcome is an `EndpointFailure`. */
export async function callEndpoint(
  endpoint: Endpoint,
  path: string,
  { body, query = {}, signal }: EndpointRequest,
): Promise<IncomingMessage> {
  const address = addressOf(endpoint);
  const json = body === undefined ? undefined : wellFormedJson(body);
  const response = await send(urlOf(endpoint, path, query), {
    method: json ? 'POST' : 'GET',
    headers: { ...(json && { 'content-type': 'application/json' }), ...headersFor(endpoint) },
    body: json,
    signal,
  }).catch((error: unknown) => {
    if (!(error instanceof NetworkError)) throw error;
    const Failure = error.dropped ? BrokenOff : Unreachable;
    const fix = {
      terminal: 'Start the server, correct base_url, or run `quiver setup`.',
      app: "Start that server, or correct the endpoint's address.",
    };
    throw new Failure(`Cannot reach ${address}: ${error.message}`, fix);
  });
  const { statusCode: status = 0, headers } = response;
  if (status < 300) return response;
  const text = await readBody(response, MAX_ERROR_BYTES).catch(() => '');
  signal.throwIfAborted();
  throw new Refusal(address, endpoint.apiKey, { status, headers, body: text });
}

/** What a request answers, or undefined where that is not JSON. */
export async function fetchJson(endpoint: Endpoint, path: string, request: EndpointRequest): Promise<unknown> {
  return parseJson(await readBody(await callEndpoint(endpoint, path, request), MAX_JSON_BYTES));
}

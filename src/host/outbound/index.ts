/** The one way to request a URL that a stranger or a model chose. docs/network.md has the rules. */
import type { IncomingMessage } from 'node:http';
import { QuiverError } from '../../core/errors.ts';
import { NetworkError, networkCause, send } from '../http.ts';
import { checkedLookup } from './address.ts';
import { bodyOf, ENCODINGS } from './body.ts';

export { isPrivateUrl } from './address.ts';

const MAX_REDIRECTS = 5;
const MAX_BYTES = 10_000_000;
const TIMEOUT_MS = 30_000;
const REDIRECTS = [301, 302, 303, 307, 308];
/** Any other header may be a credential, whatever its name. */
const FOR_ANY_ORIGIN = ['accept', 'accept-language', 'content-type', 'user-agent'];

export interface OutboundRequest {
  method?: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  signal?: AbortSignal;
  /** `host:port` entries of private addresses that may be reached. */
  allowHosts?: readonly string[];
  /** Of the body, once decompressed. */
  maxBytes?: number;
  /** For everything, redirects and the body included. */
  timeoutMs?: number;
  /** `manual` hands a redirect back as the answer. */
  redirect?: 'follow' | 'manual';
}

export interface OutboundResponse {
  status: number;
  headers: Headers;
  body: Buffer;
  /** Where the answer came from, after redirects. */
  url: string;
}

interface Hop {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

function webUrl(text: string | URL, base?: URL): URL {
  const url = URL.canParse(String(text), base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new QuiverError(`${String(text).slice(0, 200)} is not an http or https address.`);
}

async function sendChecked(
  { url, method, headers, body }: Hop,
  allowHosts: readonly string[],
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const lookup = await checkedLookup(url, allowHosts);
  const all = { ...headers, 'accept-encoding': ENCODINGS };
  return send(url, { method, headers: all, body, signal, lookup });
}

function redirected(from: Hop, status: number, location: string): Hop {
  // Node reads a header as Latin-1, and servers put raw UTF-8 in this one.
  const url = webUrl(Buffer.from(location, 'latin1').toString(), from.url);
  const toGet = status === 303 ? from.method !== 'HEAD' : status < 303 && from.method === 'POST';
  const kept = Object.entries(from.headers)
    .filter(([name]) => url.origin === from.url.origin || FOR_ANY_ORIGIN.includes(name))
    .filter(([name]) => !(toGet && name.startsWith('content-')));
  const headers = Object.fromEntries(kept);
  return toGet ? { url, method: 'GET', headers } : { ...from, url, headers };
}

function headersOf({ headersDistinct }: IncomingMessage): Headers {
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(headersDistinct)) {
    for (const value of values) headers.append(name, value);
  }
  return headers;
}

async function follow(first: Hop, request: OutboundRequest, signal: AbortSignal): Promise<OutboundResponse> {
  const { allowHosts = [], maxBytes = MAX_BYTES, redirect } = request;
  let hop = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await sendChecked(hop, allowHosts, signal);
    const { statusCode: status = 0, headers } = response;
    if (redirect === 'manual' || !REDIRECTS.includes(status) || !headers.location) {
      return {
        status,
        headers: headersOf(response),
        body: await bodyOf(response, maxBytes, hop.method),
        url: hop.url.href,
      };
    }
    response.destroy();
    hop = redirected(hop, status, headers.location);
  }
  throw new NetworkError(`more than ${MAX_REDIRECTS} redirects`);
}

/**
 * Any status is an answer. Throws a `QuiverError` for an address that is refused; a `NetworkError` with the bare cause,
 * such as "connection refused", for the caller to put in context; or the reason of `signal`.
 */
export async function outbound(url: string | URL, request: OutboundRequest = {}): Promise<OutboundResponse> {
  const { method = 'GET', body, timeoutMs = TIMEOUT_MS } = request;
  const first = webUrl(url);
  request.signal?.throwIfAborted();
  const stop = new AbortController();
  const cancel = (): void => stop.abort(request.signal?.reason);
  const timer = setTimeout(() => stop.abort(new NetworkError(`no answer within ${timeoutMs / 1000} s`)), timeoutMs);
  request.signal?.addEventListener('abort', cancel);
  // A look-up cannot be aborted, only left behind.
  const stopped = new Promise<never>((_, reject) => stop.signal.addEventListener('abort', reject));
  try {
    const headers = Object.fromEntries(new Headers(request.headers));
    const hop = { url: first, method: method.toUpperCase(), headers, body };
    return await Promise.race([follow(hop, request, stop.signal), stopped]);
  } catch (cause) {
    stop.signal.throwIfAborted();
    throw cause instanceof QuiverError ? cause : new NetworkError(networkCause(cause), { cause });
  } finally {
    clearTimeout(timer);
    request.signal?.removeEventListener('abort', cancel);
  }
}

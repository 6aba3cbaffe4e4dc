import { type Agent, type IncomingMessage, request as plainRequest } from 'node:http';
import type { LookupFunction } from 'node:net';
import { getProxyForUrl } from 'proxy-from-env';
import { codeOf, messageOf, QuiverError } from '../core/errors.ts';

const CONNECT_TIMEOUT_MS = 10_000;

export interface HttpRequest {
  method?: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  signal?: AbortSignal;
  /** Stands in for DNS, on a connection of the request's own. A proxy does its own looking up. */
  lookup?: LookupFunction;
}

/** No response came. The message is the bare cause, such as "connection refused", for the caller to put in context. */
export class NetworkError extends QuiverError {
  /** Whether a connection was made and then closed, as opposed to never made. */
  get dropped(): boolean {
    return ['ECONNRESET', 'EPIPE'].includes(codeOf(this.cause) ?? '');
  }
}

const CAUSES: Record<string, string> = {
  ECONNREFUSED: 'connection refused',
  ECONNRESET: 'the connection was closed',
  EPIPE: 'the connection was closed',
  ENOTFOUND: 'no such host',
  EAI_AGAIN: 'the host name could not be looked up',
  EHOSTUNREACH: 'no route to the host',
  ENETUNREACH: 'the network is unreachable',
  ETIMEDOUT: 'the connection timed out',
  EPROTO: 'the server does not speak TLS',
};

export function networkCause(error: unknown): string {
  return CAUSES[codeOf(error) ?? ''] ?? messageOf(error).trim();
}

export function isLoopback(url: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
}

/** The proxy that the environment names for `url`, or an empty string. */
export function proxyFor(url: URL): string {
  return isLoopback(url) ? '' : getProxyForUrl(url.href);
}

async function proxyAgent(url: URL, proxy: string): Promise<Agent> {
  if (url.protocol === 'https:') return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy);
  return new (await import('http-proxy-agent')).HttpProxyAgent(proxy);
}

/**
 * Sends one request to an address that the operator chose, through the proxy that the environment names unless the
 * address is on this machine. Redirects are not followed. Only connecting has a time limit, because a local model
 * may take many minutes over a long prompt.
 */
export function send(url: URL, options: HttpRequest = {}): Promise<IncomingMessage> {
  return sendOn(options.lookup ? 'a new connection' : 'any connection', url, options);
}

async function sendOn(
  connection: 'any connection' | 'a new connection',
  url: URL,
  options: HttpRequest,
): Promise<IncomingMessage> {
  const { method, headers, body, signal, lookup } = options;
  const proxy = proxyFor(url);
  const agent = proxy ? await proxyAgent(url, proxy) : connection === 'a new connection' ? false : undefined;
  const start = url.protocol === 'https:' ? (await import('node:https')).request : plainRequest;
  return new Promise((resolve, reject) => {
    const fail = (what: string, cause?: Error): void =>
      reject(new NetworkError(proxy ? `${what}, through the proxy ${new URL(proxy).host}` : what, { cause }));
    const all = { 'user-agent': 'quiver', ...headers };
    const request = start(url, { method, headers: all, agent, signal, lookup }, resolve);
    let answered = false;
    request.on('response', () => {
      answered = true;
    });
    const timer = setTimeout(() => {
      fail(`no connection within ${CONNECT_TIMEOUT_MS / 1000} s`);
      request.destroy();
    }, CONNECT_TIMEOUT_MS);
    request.on('socket', (socket) => {
      if (socket.connecting) socket.once('connect', () => clearTimeout(timer));
      else clearTimeout(timer);
    });
    request.on('error', (error) => {
      clearTimeout(timer);
      if (answered) return;
      if (signal?.aborted) reject(signal.reason);
      // The server closed an idle connection just as it was used again.
      else if (request.reusedSocket && codeOf(error) === 'ECONNRESET')
        resolve(sendOn('a new connection', url, options));
      else fail(networkCause(error), error);
    });
    request.end(body);
  });
}

/** The body as text, of which at most about `maxBytes` are read. */
export async function readBody(response: IncomingMessage, maxBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= maxBytes) break;
  }
  return Buffer.concat(chunks).toString();
}

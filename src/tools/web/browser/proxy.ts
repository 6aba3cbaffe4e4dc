/** Chromium's only way to the network: a proxy on loopback that holds each request to the rules of docs/network.md. */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { LookupFunction } from 'node:net';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { QuiverError } from '../../../core/errors.ts';
import { NetworkError, networkCause, send } from '../../../host/http.ts';
import { checkedLookup, nameOf, placeOf } from '../../../host/outbound/address.ts';
import { bodyOf } from '../../../host/outbound/body.ts';
import { tunnelTo } from './tunnel.ts';

/** Answered by the proxy itself, so that Chromium can sign in to it. */
export const GREETING_URL = 'http://quiver.invalid/';
const MAX_UPLOAD_BYTES = 10_000_000;
const MAX_FAILURES = 100;
const CHALLENGE = 'Basic realm="quiver"';
const HOP_BY_HOP = /^(connection|keep-alive|transfer-encoding|upgrade|proxy-.*)$/;

export interface Failure {
  /** By the address rules, as opposed to by the network. */
  refused: boolean;
  why: string;
}

export interface GuardProxy {
  port: number;
  login: { username: string; password: string };
  /** By `host:port`. Whoever reads it clears it. */
  failures: Map<string, Failure>;
  /** Sets the private addresses that may be reached, and cuts the connections to those that no longer may. */
  allow(hosts: readonly string[]): void;
  close(): void;
}

async function forward(
  url: URL,
  request: IncomingMessage,
  response: ServerResponse,
  lookup: LookupFunction | undefined,
): Promise<void> {
  const stop = new AbortController();
  response.on('close', () => stop.abort());
  const headers = Object.fromEntries(
    Object.entries(request.headers).flatMap(([name, value]) => (HOP_BY_HOP.test(name) ? [] : [[name, String(value)]])),
  );
  // The body is passed on as it is, however it is encoded.
  delete request.headers['content-encoding'];
  const body = await bodyOf(request, MAX_UPLOAD_BYTES, request.method ?? 'GET');
  const answer = await send(url, { method: request.method, headers, body, lookup, signal: stop.signal });
  // Chromium would take it for ours, and forget its login.
  if (answer.statusCode === 407) throw new NetworkError('a proxy wants a password');
  const kept = Object.entries(answer.headersDistinct).filter(([name]) => !HOP_BY_HOP.test(name));
  response.writeHead(answer.statusCode ?? 502, Object.fromEntries(kept)).flushHeaders();
  await pipeline(answer, response).catch(() => undefined);
}

async function join(url: URL, client: Duplex, lookup: LookupFunction | undefined): Promise<void> {
  const server = await tunnelTo(url, lookup);
  client.write('HTTP/1.1 200 OK\r\n\r\n');
  await pipeline(client, server, client).catch(() => undefined);
  server.destroy();
}

export async function startProxy(): Promise<GuardProxy> {
  const login = { username: 'quiver', password: randomBytes(24).toString('hex') };
  const authorization = `Basic ${btoa(`${login.username}:${login.password}`)}`;
  const failures = new Map<string, Failure>();
  const open = new Set<{ place: string; client: Duplex }>();
  let allowHosts: readonly string[] = [];

  async function pass(
    address: string,
    client: Duplex,
    relay: (url: URL, lookup: LookupFunction | undefined) => Promise<void>,
  ): Promise<void> {
    if (!URL.canParse(address)) return void client.destroy();
    const url = new URL(address);
    const passage = { place: nameOf(placeOf(url)), client };
    open.add(passage);
    try {
      const lookup = await checkedLookup(url, allowHosts);
      if (!client.destroyed) await relay(url, lookup);
    } catch (error) {
      const refused = error instanceof QuiverError && !(error instanceof NetworkError);
      if (failures.size < MAX_FAILURES) failures.set(passage.place, { refused, why: networkCause(error) });
      client.destroy();
    } finally {
      open.delete(passage);
    }
  }

  const server = createServer({ maxHeaderSize: 256 * 1024 }, (request, response) => {
    if (request.headers['proxy-authorization'] !== authorization)
      response.writeHead(407, { 'proxy-authenticate': CHALLENGE }).end();
    else if (request.url?.startsWith(GREETING_URL)) response.end();
    else void pass(request.url ?? '', request.socket, (url, lookup) => forward(url, request, response, lookup));
  });
  server.on('connect', (request, client) => {
    client.on('error', () => undefined);
    if (request.headers['proxy-authorization'] !== authorization)
      client.end(`HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: ${CHALLENGE}\r\n\r\n`);
    else void pass(`https://${request.url}`, client, (url, lookup) => join(url, client, lookup));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = server.address();

  return {
    port: typeof address === 'object' && address ? address.port : 0,
    login,
    failures,
    allow(hosts) {
      for (const { place, client } of open) if (allowHosts.includes(place) && !hosts.includes(place)) client.destroy();
      allowHosts = hosts;
    },
    close() {
      for (const { client } of open) client.destroy();
      server.close().closeAllConnections();
    },
  };
}

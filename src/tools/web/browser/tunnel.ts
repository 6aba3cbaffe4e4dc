import { once } from 'node:events';
import { request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { connect, type LookupFunction, type Socket } from 'node:net';
import { urlToHttpOptions } from 'node:url';
import { NetworkError, proxyFor } from '../../../host/http.ts';
import { nameOf, placeOf } from '../../../host/outbound/address.ts';

const CONNECT_TIMEOUT_MS = 10_000;

async function through(proxy: URL, place: string, signal: AbortSignal): Promise<Socket> {
  const { auth, ...options } = urlToHttpOptions(proxy);
  const login = auth ? { 'proxy-authorization': `Basic ${Buffer.from(auth).toString('base64')}` } : {};
  const start = proxy.protocol === 'https:' ? secureRequest : plainRequest;
  const request = start({ ...options, method: 'CONNECT', path: place, headers: { host: place, ...login }, signal });
  const [response, socket, early] = await once(request.end(), 'connect');
  if (response.statusCode !== 200) {
    socket.destroy();
    throw new NetworkError(`the proxy ${proxy.host} answered ${response.statusCode}`);
  }
  socket.unshift(early);
  return socket;
}

/** A bare connection to the host of `url`, through the proxy that the environment names, if it names one. */
export async function tunnelTo(url: URL, lookup: LookupFunction | undefined): Promise<Socket> {
  const place = placeOf(url);
  const proxy = proxyFor(url);
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), CONNECT_TIMEOUT_MS);
  try {
    if (proxy) return await through(new URL(proxy), nameOf(place), stop.signal);
    const host = urlToHttpOptions(url).hostname ?? place.host;
    const socket = connect({ host, port: place.port, lookup, signal: stop.signal });
    await once(socket, 'connect');
    return socket;
  } catch (error) {
    throw stop.signal.aborted ? new NetworkError(`no connection within ${CONNECT_TIMEOUT_MS / 1000} s`) : error;
  } finally {
    clearTimeout(timer);
  }
}

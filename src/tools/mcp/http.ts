import { lookup } from 'node:dns';
import { Readable } from 'node:stream';
import type { FetchLike } from '@modelcontextprotocol/client';
import { messageOf } from '../../core/errors.ts';
import { send } from '../../host/http.ts';
import { MAX_MESSAGE_BYTES, TOO_LARGE, type Watcher } from './watcher.ts';

const WITHOUT_BODY = [204, 205, 304];

/**
 * `fetch` by way of the operator's proxy. It tells `watcher` of a broken reply, for which the library would wait until
 * the call timed out. `repliesByGet` is for the older transport, where replies come on a stream of their own.
 */
export function watchedFetch(watcher: Watcher, { repliesByGet }: { repliesByGet: boolean }): FetchLike {
  return async (url, init) => {
    const request = new Request(url, { ...init, signal: undefined });
    const { method } = request;
    const signal = init?.signal ?? undefined;
    const response = await send(new URL(url), {
      ...{ method, signal, headers: Object.fromEntries(request.headers) },
      body: request.body ? new Uint8Array(await request.arrayBuffer()) : undefined,
      // This makes it a connection of its own. On a reused one a request that is cut off is sent again.
      lookup,
    }).catch((error: unknown) => {
      if (!signal?.aborted) watcher.lost(messageOf(error));
      throw error;
    });

    async function* body(): AsyncGenerator<Uint8Array> {
      let bytes = 0;
      try {
        for await (const chunk of response) {
          bytes = (chunk.includes('\n\n') || chunk.includes('\n\r\n')) && isStream ? 0 : bytes + chunk.length;
          if (bytes > MAX_MESSAGE_BYTES) return watcher.lost(TOO_LARGE);
          yield chunk;
        }
        if (repliesByGet && isStream) watcher.lost('the connection was closed');
      } catch (error) {
        if (!signal?.aborted && (method === 'POST' || repliesByGet)) watcher.lost('the connection was closed');
        throw error;
      }
    }
    const status = response.statusCode ?? 502;
    const headers = new Headers(
      Object.entries(response.headersDistinct).flatMap(([name, values = []]) => values.map((value) => [name, value])),
    );
    const isStream = headers.get('content-type')?.startsWith('text/event-stream');
    if (WITHOUT_BODY.includes(status)) response.resume();
    const stream = WITHOUT_BODY.includes(status)
      ? null
      : Readable.toWeb(Readable.from(body()).on('error', () => undefined));
    return new Response(stream, { status, statusText: response.statusMessage, headers });
  };
}

import type { FetchLike } from '@modelcontextprotocol/client';
import type { HttpAddress } from '../../../core/mcp.ts';
import type { Outside } from '../../../core/outside.ts';
import { nameOf, placeOf } from '../../../host/outbound/address.ts';
import { outbound } from '../../../host/outbound/index.ts';

const MAX_BYTES = 1_000_000;
const BODILESS = [204, 205, 304];

/** The operator chose the server, but not the addresses that it names: those must be public, its own, or allowed. */
export function guardedFetch({ url: server }: HttpAddress, outside: Outside): FetchLike {
  const allowHosts = [...outside.allowHosts, nameOf(placeOf(new URL(server)))];
  return async (url, init) => {
    const request = new Request(url, init);
    const { status, headers, body } = await outbound(url, {
      ...{ allowHosts, maxBytes: MAX_BYTES, method: request.method },
      headers: Object.fromEntries(request.headers),
      body: request.body ? await request.text() : undefined,
      // A body holds a code, a token or the client's secret.
      redirect: request.body ? 'manual' : 'follow',
    });
    return new Response(BODILESS.includes(status) ? null : new Uint8Array(body), { status, headers });
  };
}

import { QuiverError } from '../../core/errors.ts';
import type { OutboundResponse } from '../../host/outbound/index.ts';
import { isSameSite, requestAs, type Standing } from './guard.ts';

const LIMITS = { maxBytes: 100_000_000, timeoutMs: 120_000 };
const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
const WITHOUT_BODY = [204, 205, 304];

function responseOf({ status, headers, body, url }: OutboundResponse, redirected: boolean): Response {
  headers.delete('content-encoding');
  const response = new Response(WITHOUT_BODY.includes(status) ? null : new Uint8Array(body), { status, headers });
  return Object.defineProperties(response, { url: { value: url }, redirected: { value: redirected } });
}

async function refuseOtherSite(entered: string[], url: URL): Promise<void> {
  for (const one of entered) if (await isSameSite(new URL(one), url)) return;
  throw new QuiverError(
    `The server points to ${url.origin}, which is not given this account's password. If that is the right server, add the account with that address.`,
  );
}

/** A `fetch` that reaches only the sites of the addresses that were `entered`. */
export function davFetch(entered: string[], standing: Standing, authorization: () => Promise<string>): typeof fetch {
  return async (input, init) => {
    const request = new Request(input, init);
    const signal = init?.signal ?? undefined;
    let url = new URL(request.url);
    let content = { method: request.method, body: request.body ? Buffer.from(await request.arrayBuffer()) : undefined };
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      await refuseOtherSite(entered, url);
      const headers = { ...Object.fromEntries(request.headers), authorization: await authorization() };
      const answer = await requestAs(standing, url, { ...LIMITS, ...content, headers, signal });
      const location = REDIRECTS.includes(answer.status) && answer.headers.get('location');
      if (!location || request.redirect === 'manual') return responseOf(answer, redirects > 0);
      url = new URL(location, url);
      // Discovery is often redirected with 303, and must stay the question that it was.
      if (answer.status === 303 && content.method !== 'PROPFIND') content = { method: 'GET', body: undefined };
    }
    throw new QuiverError(`The server redirected more than ${MAX_REDIRECTS} times.`);
  };
}

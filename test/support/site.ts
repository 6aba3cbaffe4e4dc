import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/**
 * A web site on loopback that closes when the test ends. `pages` maps a path to HTML, to `{body, type?, status?,
 * headers?}`, or to a function of `(request, response)` that returns either or answers by itself. It may be added to
 * later. `host` is its entry for `network.allow_hosts`, and `requests` holds all that it received.
 */
export async function site(pages = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const seen = { method, url, headers, body: '' };
    requests.push(seen);
    seen.body = Buffer.concat(await request.toArray().catch(() => [])).toString();
    const entry = pages[url.split('?')[0]] ?? pages['*'] ?? { status: 404, body: 'Not found' };
    const page = typeof entry === 'function' ? await entry(seen, response) : entry;
    if (page === undefined || page === response) return;
    const {
      status = 200,
      type = 'text/html; charset=utf-8',
      ...rest
    } = typeof page === 'string' ? { body: page } : page;
    response.writeHead(status, { ...(type && { 'content-type': type }), ...rest.headers }).end(rest.body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, host: `127.0.0.1:${port}`, port, pages, requests };
}

export const redirect = (location, status = 302) => ({ status, headers: { location } });

export const article = (title, html) =>
  `<!doctype html><html><head><title>${title}</title></head><body><article>${html}</article></body></html>`;

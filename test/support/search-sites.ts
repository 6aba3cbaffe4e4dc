import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/**
 * A site on loopback until the test ends. `answers` maps a path to `[status, body, headers?]`, and may be changed later.
 * A body that is no string is sent as JSON.
 */
export async function startSite(answers) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams } = new URL(request.url, 'http://localhost');
    const body = Buffer.concat(await request.toArray()).toString();
    requests.push({ path, params: Object.fromEntries(searchParams), headers: request.headers, body });
    const [status, content, headers] = answers[path] ?? [404, ''];
    const isText = typeof content === 'string';
    response.writeHead(status, {
      'content-type': isText ? 'text/html; charset=utf-8' : 'application/json',
      ...headers,
    });
    response.end(isText ? content : JSON.stringify(content));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const host = `127.0.0.1:${server.address().port}`;
  return { url: `http://${host}`, host, answers, requests };
}

/** Brave's answer, and its path. Nothing listens at the address of the hit. */
export const BRAVE = '/res/v1/web/search';
export const BRAVE_HIT = {
  type: 'search',
  web: {
    results: [
      {
        title: 'Tides &amp; ferries',
        url: 'http://127.0.0.1:9/tides',
        description: 'It&#x27;s <strong>high</strong> at noon',
        page_age: '2026-03-04T23:30:00',
      },
    ],
  },
};

/** Pages about a ferry, and the documents by which searx finds them. */
export async function startFerrySite() {
  const text = 'The last ferry to Holm leaves at 22:40 from pier 3, on every day of the winter. ';
  const site = await startSite({
    '/ferry': [
      200,
      `<html><head><title>Holm ferry timetable</title></head><body><article><p>${text.repeat(4)}</p></article></body></html>`,
    ],
  });
  const documents = [
    { title: 'Ferry fares', url: `${site.url}/fares`, content: 'Tickets and passes.' },
    { title: 'Holm ferry timetable', url: `${site.url}/ferry`, content: 'Winter departures.' },
    { title: 'A history of the ferry', url: `${site.url}/history`, content: 'Since 1911.' },
    { title: 'Weather', url: `${site.url}/weather`, content: 'Rain.' },
    { title: 'Current AI news', url: `${site.url}/ai`, content: 'Models shrink.' },
  ];
  return { ...site, documents };
}

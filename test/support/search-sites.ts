import { site } from './site.ts';

/**
 * Stands in for a provider. `answers` maps a path to `[status, body, headers?]`, and may be changed later. A body that
 * is no string is sent as JSON. `requests` has each request's `path` and `params` too.
 */
export async function startSite(answers) {
  const started = await site({
    '*'(request) {
      const { pathname: path, searchParams } = new URL(request.url, 'http://localhost');
      Object.assign(request, { path, params: Object.fromEntries(searchParams) });
      const [status, body, headers] = answers[path] ?? [404, ''];
      if (typeof body === 'string') return { status, body, headers };
      return { status, body: JSON.stringify(body), headers, type: 'application/json' };
    },
  });
  return { ...started, answers };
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

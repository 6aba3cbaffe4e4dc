import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, scripted } from './support/model.ts';
import { scratch } from './support/quiver.ts';
import { BRAVE, BRAVE_HIT, startFerrySite, startSite } from './support/search-sites.ts';
import { startSearx } from './support/searx.ts';
import { serveScripted } from './support/server.ts';
import { inTerminal } from './support/terminal.ts';

function searching(web_search) {
  const machine = scratch();
  machine.configure({ web_search });
  return (args = {}) => machine.call('web_search', { query: 'tides', ...args });
}

const saved = (machine) => JSON.parse(machine.read(join(machine.data, 'config.json'))).web_search;

test('a run searches searx, opens a result and cites it, with no question asked', async (context) => {
  const site = await startFerrySite();
  const searx = await startSearx(context, site.documents);
  const model = await scripted([
    call('web_search', { query: 'Holm ferry timetable' }),
    call('web_fetch', { url: `${site.url}/ferry` }),
    `At 22:40 ([timetable](${site.url}/ferry#winter)). [Book](${site.url}/fer), or run \`curl ${site.url}/code\`.`,
  ]);
  const machine = scratch();
  machine.configure({ base_url: model.url, model: 'scripted', network: { allow_hosts: [site.host] } });
  machine.write({ [join(machine.home, '.odek/config.json')]: { web_search: { base_url: searx.url, language: 'en' } } });
  const { code, stdout, stderr } = await machine.run(['run', 'When is the last ferry to Holm?']);
  expect(code).toBe(0);
  expect(JSON.stringify(model.requests[1])).toContain(
    `1. Holm ferry timetable\\n${site.url}/ferry\\nWinter departures.`,
  );
  expect(JSON.stringify(model.requests[2])).toContain('leaves at 22:40');
  expect(stdout).toContain('At 22:40');
  expect(stderr).toContain(`Read: Holm ferry timetable · ${site.url}/ferry\n`);
  expect(stderr).toContain(`perhaps made up: ${site.url}/fer\n`);
  expect(stderr).not.toContain('approval');

  const url = `${site.url}/ai`;
  expect(await machine.call('web_search', { query: 'current AI news' })).toMatchObject({
    data: { results: [{ title: 'Current AI news', url, snippet: 'Models shrink.' }] },
    links: [url],
    sources: [{ url, read: false }],
    marks: ['outside'],
  });
  const nothing = await machine.call('web_search', { query: 'zebra', time_filter: 'week' });
  expect(nothing).toMatchObject({ ok: true, text: 'No results. Try other words, or no time_filter.' });
});

test('a searx whose engine fails says so, and is not taken to have found nothing', async (context) => {
  const searx = await startSearx(context, [], { broken: true });
  const { ok, text } = await searching({ base_url: searx.url })();
  expect(ok).toBe(false);
  expect(text).toMatch(/engines did not answer it: pages/);
});

test.for([
  ['searxng', '/search', [403, 'Forbidden'], /add json to search\.formats/],
  ['searxng', '/search', [429, '', { 'retry-after': '30' }], /limiting the rate.*in 30 s/],
  ['searxng', '/search', [200, '<html>Sign in</html>'], /something other than search results/],
  ['searxng', '/search', [302, '', { location: '/elsewhere' }], /redirect, which is not followed/],
  ['searxng', '/search', [502, ''], /fault of its own \(502\)/],
  ['searxng', '/search', [200, 'x'.repeat(3_000_001)], /larger than 3,000,000 bytes/],
  ['brave', BRAVE, [422, { error: { code: 'SUBSCRIPTION_TOKEN_INVALID' } }], /does not accept the API key/],
  ['tavily', '/search', [401, {}], /does not accept the API key/],
  ['tavily', '/search', [432, {}], /plan is used up/],
  ['keyless', '/html/', [202, '<form id="challenge-form"></form>'], /Nothing was found.*captcha/],
] as const)('a failure of %s has its own message (%#)', async ([provider, path, answer, message]) => {
  const site = await startSite({ [path]: answer });
  const { ok, text } = await searching({ provider, base_url: site.url, api_key: 'the-key-1234' })();
  expect(ok).toBe(false);
  expect(text).toMatch(message);
});

test('each provider gets its key and time filter, and only web addresses come back, once each', async () => {
  const hit = { title: 'Tides', url: 'http://127.0.0.1:9/a', content: null };
  const site = await startSite({
    [BRAVE]: [200, BRAVE_HIT],
    '/search': [200, { results: [{ ...hit, url: 'javascript:void 0' }, hit, hit] }],
  });
  const texts = [];
  for (const provider of ['brave', 'tavily', 'searxng']) {
    const search = searching({ provider, base_url: site.url, api_key: 'the-key-1234' });
    texts.push((await search({ query: 'a&b=é', time_filter: 'week' })).text);
  }
  const plain = `1. Tides\n${hit.url}`;
  expect(texts).toEqual(["1. Tides & ferries (2026-03-04)\nhttp://127.0.0.1:9/tides\nIt's high at noon", plain, plain]);
  const [brave, tavily, searxng] = site.requests;
  expect(brave).toMatchObject({
    params: { q: 'a&b=é', freshness: 'pw' },
    headers: { 'x-subscription-token': 'the-key-1234' },
  });
  expect(tavily.headers.authorization).toBe('Bearer the-key-1234');
  expect(JSON.parse(tavily.body)).toMatchObject({ query: 'a&b=é', time_range: 'week' });
  expect(searxng.params).toEqual({ q: 'a&b=é', format: 'json', time_range: 'week' });
});

test("the keyless provider joins its sources, and has today's news even when DuckDuckGo refuses", async () => {
  const item = (title, hoursAgo) =>
    `<item><title><![CDATA[${title}]]></title><description>Rain &amp; wind</description><link>http://127.0.0.1:9/${hoursAgo}?a=1&amp;b=2</link>
     <pubDate>${new Date(Date.now() - hoursAgo * 3_600_000).toUTCString()}</pubDate></item>`;
  const result = (kind, name) =>
    `<div class="result ${kind}"><a class="result__a" href="//duckduckgo.com/l/?uddg=http%3A%2F%2F127.0.0.1%3A9%2F${name}&amp;rut=1">${name}</a><a class="result__snippet">High <b>tides</b></a></div>`;
  const site = await startSite({
    '/html/': [
      200,
      `<html><body><div id="links">${result('result--ad', 'Advert')}${result('', 'Tables')}</div></body></html>`,
    ],
    '/w/api.php': [200, { query: { search: [{ title: 'Why tides?', snippet: 'The <span>moon</span>' }] } }],
    '/news/world/rss.xml': [
      200,
      `<?xml version="1.0"?><rss><channel>${item('Vote held', 1)}${item('Record tides', 2)}${item('Old story', 50)}</channel></rss>`,
    ],
    '/1001/rss.xml': [200, '<rss><channel></channel></rss>'],
  });
  const search = searching({ provider: 'keyless', base_url: site.url });
  expect((await search()).data.results).toMatchObject([
    { title: 'Tables', url: 'http://127.0.0.1:9/Tables', snippet: 'High tides' },
    { url: `${site.url}/wiki/Why_tides%3F`, snippet: 'The moon' },
    { title: 'Record tides - BBC News', url: 'http://127.0.0.1:9/2?a=1&b=2', snippet: 'Rain & wind' },
  ]);
  site.answers['/html/'] = [202, ''];
  const news = await search({ query: "what's the news today?", time_filter: 'day' });
  expect(news.data.results.map(({ title }) => title)).toEqual(['Vote held - BBC News', 'Record tides - BBC News']);
  expect(news.text).toContain('DuckDuckGo asks for a captcha');
  expect(site.requests.findLast(({ path }) => path === '/html/').body).toContain('df=d');
  expect((await search({ query: 'news today' })).text).toContain('Vote held');
  expect(JSON.stringify(site.requests.filter(({ path }) => path.endsWith('.xml')))).not.toMatch(/tides|today/);
});

test('models are found on the hub, unless web_search is disabled', async () => {
  const model = { id: 'acme/tiny-GGUF', downloads: 12_000, likes: 3, tags: ['gguf', 'license:mit'] };
  const hub = await startSite({ '/api/models': [200, [model]] });
  const machine = scratch();
  const env = { HF_ENDPOINT: hub.url, HF_TOKEN: 'hf_token' };
  const args = ['tools', 'call', 'search_hf_models', '{"query":"tiny","author":"acme"}'];
  const { stdout } = await machine.run(args, { env });
  expect(stdout).toBe(`acme/tiny-GGUF\n${hub.url}/acme/tiny-GGUF\nGGUF · license:mit · 12,000 downloads · 3 likes\n`);
  expect((await machine.run([...args, '--no-tool', 'web_search'], { env })).stdout).toContain('not permitted');
  expect(hub.requests).toMatchObject([
    { params: { search: 'tiny', author: 'acme' }, headers: { authorization: 'Bearer hf_token' } },
  ]);
});

test('setup saves only a provider that works, and a variable that moves the server leaves the key behind', async () => {
  const [site, other] = [await startSite({ [BRAVE]: [200, BRAVE_HIT] }), await startSite({})];
  const machine = scratch();
  const setup = (url, env = {}) => machine.run(['setup', '--search', 'brave', '--search-url', url], { env });
  const env = { QUIVER_WEB_SEARCH_API_KEY: 'the-key-1234' };
  expect((await setup(site.url, env)).stderr).toContain('Brave will see the queries');
  expect((await setup(other.url)).stderr).toContain('needs an API key');
  expect((await machine.run(['setup', '--search-url', other.url])).stderr).toContain('SearXNG answered 404');
  expect(saved(machine)).toEqual({ provider: 'brave', base_url: site.url, api_key: expect.stringMatching(/^sealed:/) });
  machine.configure({ model: 'none.gguf', web_search: saved(machine) });
  expect((await machine.run(['doctor'])).stdout).toMatch(/✓ Web +Brave Search answered/);
  const moved = await machine.run(['tools', 'call', 'web_search', '{"query":"x"}'], {
    env: { QUIVER_WEB_SEARCH_BASE_URL: other.url },
  });
  expect(moved.stdout).toContain('needs an API key');
  expect(JSON.stringify(other.requests)).not.toContain('the-key');
});

test('setup turns the keyless provider on with one key', async (context) => {
  const machine = scratch();
  const model = await scripted([]);
  machine.configure({ embedding_model: 'none' });
  const terminal = inTerminal(context, machine, ['setup'], { env: { QUIVER_LOCAL_SERVERS: model.url } });
  await terminal.sees(/◆ +Which shall it use/);
  terminal.press('Enter');
  await terminal.sees('Wikipedia will see the queries');
  terminal.press('y');
  await terminal.sees('exit code 0');
  expect(saved(machine)).toEqual({ provider: 'keyless' });
});

test('the server keeps a key for its own address, and never gives it out', async () => {
  const [site, other] = [await startSite({ [BRAVE]: [200, BRAVE_HIT] }), await startSite({})];
  const { owner, machine } = await serveScripted([]);
  const choice = { provider: 'brave', baseUrl: site.url };
  const state = { ...choice, hasKey: true, locked: null };
  expect(await owner.call('PUT /api/web-search', { ...choice, apiKey: 'the-key-1234' })).toEqual(state);
  await owner.call('POST /api/web-search/test', choice);
  expect(site.requests[1].headers['x-subscription-token']).toBe('the-key-1234');
  for (const route of ['PUT /api/web-search', 'POST /api/web-search/test']) {
    await expect(owner.call(route, { ...choice, baseUrl: other.url })).rejects.toThrow('needs an API key');
    await expect(owner.call(route, { ...choice, provider: 'tavily' })).rejects.toThrow('needs an API key');
  }
  expect(other.requests).toEqual([]);
  expect(await owner.call('GET /api/web-search')).toEqual(state);
  await owner.call('PUT /api/web-search', { provider: 'none' });
  expect(saved(machine)).toEqual({ provider: 'none' });
});

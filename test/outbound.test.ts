import { once } from 'node:events';
import { createServer } from 'node:http';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { rangeOf } from '../src/host/outbound/address.ts';
import { isPrivateUrl, outbound } from '../src/host/outbound/index.ts';

async function site(answer) {
  const seen = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    seen.push({ method, url, headers, body: Buffer.concat(await request.toArray()).toString() });
    answer(response, url);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  return { seen, port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}` };
}
const redirect = (response, status, location) => response.writeHead(status, { location }).end();

afterEach(() => vi.unstubAllEnvs());

// These two only classify: nothing is connected to.
test.each([
  ...['127.0.0.1', '127.1', '2130706433', '0x7f.1', '0177.0.0.1', 'localhost', '0.0.0.0', '10.1.2.3', '172.31.0.1'],
  ...['192.168.1.1', '169.254.1.1', '100.64.0.1', '198.18.0.1', '224.0.0.1', '[::]', '[::1]', '[fe80::1]', '[fd00::1]'],
  ...['[::ffff:10.0.0.1]', '[::10.0.0.1]', '[64:ff9b::10.0.0.1]', '[64:ff9b:1::1]', '[2002:a00:1::]', '[fec0::1]'],
])('%s is private', async (host) => expect(await isPrivateUrl(`http://${host}/`)).toBe(true));

test.each(['1.2.3.4', '172.32.0.1', '100.128.0.1', '2600::1', '::ffff:1.2.3.4', '64:ff9b::102:304'])(
  '%s is public',
  async (address) => expect(await rangeOf(address)).toBe('public'),
);

test('a private address is reached only as allow_hosts names it, also after a redirect', async () => {
  const inner = await site((response) => response.end('inner'));
  const outer = await site((response) => redirect(response, 302, inner.url));
  for (const host of ['127.0.0.1', 'localhost', '2130706433', '[::ffff:127.0.0.1]']) {
    await expect(outbound(`http://${host}:${inner.port}`)).rejects.toThrow('is a private address');
  }
  await expect(outbound(outer.url, { allowHosts: [outer.host] })).rejects.toThrow(`${inner.host} is a private`);
  expect(inner.seen).toEqual([]);
  const named = `localhost:${inner.port}`;
  expect(String((await outbound(`http://${named}`, { allowHosts: [named] })).body)).toBe('inner');
});

test('a redirect keeps credentials within the origin and drops them outside it', async () => {
  const other = await site((response) => response.end('done'));
  const first = await site((response, url) =>
    url === '/' ? redirect(response, 307, '/next') : redirect(response, 303, `${other.url}/end`),
  );
  const headers = { Authorization: 'Bearer a', 'X-Key': 'b', Accept: 'text/plain' };
  const allowHosts = [first.host, other.host];
  const answer = await outbound(first.url, { method: 'POST', headers, body: 'hello', allowHosts });
  expect(answer).toMatchObject({ status: 200, url: `${other.url}/end` });
  expect(first.seen[1]).toMatchObject({ method: 'POST', body: 'hello', headers: { authorization: 'Bearer a' } });
  expect(other.seen).toMatchObject([{ method: 'GET', body: '', headers: { accept: 'text/plain' } }]);
  expect(JSON.stringify(other.seen)).not.toMatch(/authorization|x-key/);
});

test('schemes, redirects, size and time are limited', async () => {
  const { url, host } = await site((response, path) => {
    if (path === '/loop') redirect(response, 302, '/loop');
    else if (path === '/ftp') redirect(response, 302, `ftp://${host}/`);
    else if (path === '/slow') response.write('a start');
    else {
      const compress = path === '/br' ? brotliCompressSync : gzipSync;
      response.writeHead(200, { 'content-encoding': path.slice(1) }).end(compress('a'.repeat(5000)));
    }
  });
  const get = (path, more) => outbound(url + path, { allowHosts: [host], ...more });
  await expect(get('/loop')).rejects.toThrow('more than 5 redirects');
  await expect(get('/ftp')).rejects.toThrow('is not an http or https address');
  await expect(get('/slow', { timeoutMs: 100 })).rejects.toThrow('no answer within 0.1 s');
  await expect(get('/slow', { signal: AbortSignal.timeout(50) })).rejects.toThrow('aborted');
  for (const path of ['/gzip', '/br']) {
    expect((await get(path, { maxBytes: 5000 })).body).toHaveLength(5000);
    expect((await get(path, { method: 'HEAD' })).body).toHaveLength(0);
    await expect(get(path, { maxBytes: 4999 })).rejects.toThrow('larger than 4,999 bytes');
  }
});

test('a proxy is used, and is not asked for a private address', async () => {
  const proxy = await site((response) => response.end('through the proxy'));
  for (const name of ['npm_config_http_proxy', 'http_proxy']) vi.stubEnv(name, proxy.url);
  for (const name of ['npm_config_no_proxy', 'no_proxy', 'NO_PROXY']) vi.stubEnv(name, '');
  const url = `http://[::ffff:7f00:1]:${proxy.port}/page`;
  await expect(outbound(url)).rejects.toThrow('is a private address');
  await outbound(url, { allowHosts: [new URL(url).host] });
  expect(proxy.seen).toMatchObject([{ url }]);
});

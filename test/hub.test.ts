import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, readlink, rm, writeFile } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { hostname, tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { QuiverError } from '../src/core/errors.ts';
import { type FetchOptions, fetchModel } from '../src/models/hub/fetch-model.ts';
import { COMMIT, type HubOptions, REPO, type StandInHub, sendContent, serve, sha256, startHub } from './support/hub.ts';

const FILE = 'tiny-Q4_K_M.gguf';
const WEIGHTS = randomBytes(200_000);
let home: string;
let folder: string;

beforeEach(async () => {
  home = await mkdtemp(join(tmpdir(), 'quiver-hub-'));
  folder = join(home, 'hub', 'models--acme--tiny-GGUF');
  for (const name of Object.keys(process.env)) if (/^HF_|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('HF_HOME', home);
});

afterEach(async () => {
  vi.unstubAllEnvs();
  await rm(home, { recursive: true });
});

async function useHub(options?: HubOptions, files: Record<string, Buffer> = { [FILE]: WEIGHTS }): Promise<StandInHub> {
  const hub = await startHub(files, options);
  vi.stubEnv('HF_ENDPOINT', hub.url);
  return hub;
}

function get(suffix = '', options: Partial<FetchOptions> = {}): Promise<string> {
  return fetchModel(`hf:${REPO}${suffix}`, { signal: new AbortController().signal, onProgress() {}, ...options });
}

async function expectWeights(path: string): Promise<void> {
  expect(sha256(await readFile(path))).toBe(sha256(WEIGHTS));
}

function sendStart(response: ServerResponse, bytes: number): ServerResponse {
  response.writeHead(200, { 'content-length': WEIGHTS.length }).write(WEIGHTS.subarray(0, bytes));
  return response;
}

describe('a download', () => {
  test('lands in the standard cache, and is then found with no network', async () => {
    const hub = await useHub();
    const onProgress = vi.fn();
    const path = await get('', { onProgress });

    expect(path).toBe(join(folder, 'snapshots', COMMIT, FILE));
    expect(await readlink(path)).toBe(`../../blobs/${sha256(WEIGHTS)}`);
    expect(await readFile(join(folder, 'refs', 'main'), 'utf8')).toBe(COMMIT);
    expect(await readdir(join(folder, 'blobs'))).toEqual([sha256(WEIGHTS)]);
    expect(onProgress).toHaveBeenCalledWith({ label: `Downloading ${FILE}`, done: 200_000, total: 200_000 });
    await expectWeights(path);

    hub.requests.length = 0;
    for (const suffix of ['', ':q4_k_m', `/${FILE}`]) expect(await get(suffix)).toBe(path);
    expect(hub.requests).toEqual([]);
  });

  test('goes where HF_HUB_CACHE says', async () => {
    await useHub();
    vi.stubEnv('HF_HUB_CACHE', join(home, 'elsewhere'));
    expect(await get()).toContain(join(home, 'elsewhere', 'models--acme--tiny-GGUF'));
  });

  test('takes every shard, across pages of the listing, and fetches again one that went missing', async () => {
    const shards = ['Q4_K_M/big #1-00001-of-00002.gguf', 'Q4_K_M/big #1-00002-of-00002.gguf'] as const;
    const files = { 'big-Q8_0.gguf': randomBytes(9), [shards[0]]: randomBytes(9), [shards[1]]: WEIGHTS };
    const hub = await useHub({ pageSize: 1 }, files);
    expect(await get()).toBe(join(folder, 'snapshots', COMMIT, shards[0]));

    await rm(join(folder, 'blobs', sha256(WEIGHTS)));
    await expectWeights(join(dirname(await get()), basename(shards[1])));
    expect(hub.downloads).toHaveLength(3);
  });

  test('resumes by itself when the connection breaks', async () => {
    const hub = await useHub({
      onDownload: (_, response, nth) => nth === 1 && sendStart(response, 1000).socket?.end(),
    });
    await expectWeights(await get());
    expect(hub.downloads.map((request) => request.headers.range)).toEqual([undefined, 'bytes=1000-']);
  });

  test.each([
    ['honours', false],
    ['ignores', true],
  ])('resumes after Ctrl-C from a server that %s Range', async (_, ignoresRange) => {
    const hub = await useHub({
      onDownload: (_, response, nth) => (nth === 1 ? sendStart(response, 1000) : ignoresRange && response.end(WEIGHTS)),
    });
    const stop = new AbortController();
    const first = get('', { signal: stop.signal, onProgress: ({ done }) => done === 1000 && stop.abort() });
    await expect(first).rejects.toMatchObject({ name: 'AbortError' });
    expect(existsSync(join(folder, 'snapshots'))).toBe(false);

    await expectWeights(await get());
    expect(hub.downloads[1]?.headers.range).toBe('bytes=1000-');
  });

  test('waits for a hub that is busy, and resumes', async () => {
    const hub = await useHub({
      onDownload: (_, to, nth) =>
        nth === 1 ? sendStart(to, 1000).socket?.end() : nth === 2 && to.writeHead(503).end(),
    });
    await expectWeights(await get());
    expect(hub.downloads.map(({ headers }) => headers.range)).toEqual([undefined, 'bytes=1000-', 'bytes=1000-']);
  });

  test('takes the commit that was listed, though main has moved on', async () => {
    const hub = await useHub({
      onDownload: ({ url }, to) => Boolean(url?.includes('/main/')) && to.end(Buffer.alloc(WEIGHTS.length)),
    });
    await expectWeights(await get());
    expect(hub.requests.filter(({ url }) => url?.includes('/main'))).toEqual([]);
  });

  test('works from a mirror that serves only main', async () => {
    await useHub({ revisions: ['main'] });
    await expectWeights(await get());
  });

  test('is made once when two ask at the same time', async () => {
    const hub = await useHub();
    for (const path of await Promise.all([get(), get()])) await expectWeights(path);
    expect(hub.downloads).toHaveLength(1);
  });

  test('takes over from a process that was killed', async () => {
    const hub = await useHub();
    const blob = join(folder, 'blobs', sha256(WEIGHTS));
    await mkdir(dirname(blob), { recursive: true });
    await writeFile(`${blob}.quiver-lock`, `${spawnSync(process.execPath, ['-v']).pid}@${hostname()}`);
    await writeFile(`${blob}.quiver-part`, WEIGHTS.subarray(0, 5));
    await expectWeights(await get());
    expect(hub.downloads[0]?.headers.range).toBe('bytes=5-');
  });

  test('sends the token to the hub, and not to where the hub redirects', async () => {
    const seen: (string | undefined)[] = [];
    const storage = await serve((request, response) => {
      seen.push(request.headers.authorization);
      sendContent(request, response, WEIGHTS);
    });
    const hub = await useHub({ onDownload: (_, response) => response.writeHead(302, { location: storage }).end() });
    vi.stubEnv('HF_TOKEN', 'hf_test');
    await expectWeights(await get());
    expect(hub.requests.map((request) => request.headers.authorization)).toEqual(Array(3).fill('Bearer hf_test'));
    expect(seen).toEqual([undefined]);
  });

  test('goes through the proxy', async () => {
    const proxy = await startHub({ [FILE]: WEIGHTS });
    vi.stubEnv('HF_ENDPOINT', 'http://hub.invalid');
    vi.stubEnv('http_proxy', proxy.url);
    await expectWeights(await get());
    expect(proxy.downloads[0]?.url).toBe(`http://hub.invalid/${REPO}/resolve/${COMMIT}/${FILE}`);
  });
});

describe('a failure names its cause and the other ways to a model', () => {
  async function expectFailure(cause: RegExp, suffix = ''): Promise<void> {
    const error = await get(suffix).catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(QuiverError);
    expect(String(error)).toMatch(cause);
    expect(String(error)).toMatch(/^.*quiver setup.*FILE\.gguf.*hf:OWNER\/REPO.*--base-url.*HF_ENDPOINT.*$/);
    expect(existsSync(join(folder, 'snapshots'))).toBe(false);
  }

  test.each<[string, HubOptions, RegExp]>([
    ['401', { status: 401 }, /401.*HF_TOKEN/],
    ['403', { status: 403 }, /403.*terms/],
    ['404', { status: 404 }, /404.*no such repository/],
    ['503', { status: 503 }, /answered 503/],
    ['an answer that is not JSON', { status: 200 }, /does not answer like a model hub/],
    ['a gated file', { listed: { lfs: { oid: '***' } }, onDownload: (_, to) => to.writeHead(401).end() }, /gated/],
    ['a dropped connection', { onDownload: (request) => request.socket.destroy() }, /connection was closed/],
    ['a short file', { onDownload: (_, to) => to.end('GGUF') }, /ended early/],
    ['a long file', { listed: { size: 10 } }, /sent more than the 10 B/],
    ['endless redirects', { onDownload: ({ url }, to) => to.writeHead(307, { location: url }).end() }, /circle/],
    ['a full disk', { listed: { size: 9e15 } }, /needs 9000 TB of disk/],
    ['a hostile name', { listed: { path: '../../../escape.gguf' } }, /no GGUF model/],
    ['a hostile digest', { listed: { oid: '../../../escape', lfs: { oid: '../escape' } } }, /no GGUF model/],
    ['no GGUF', { listed: { path: 'model.safetensors' } }, /no GGUF model/],
  ])('%s', async (_, options, cause) => {
    await useHub(options);
    await expectFailure(cause);
  });

  test('a bad checksum, which does not spoil the next try', async () => {
    await useHub({ onDownload: (_, response, nth) => nth === 1 && response.end(Buffer.alloc(WEIGHTS.length)) });
    await expectFailure(/SHA-256/);
    await expectWeights(await get());
  });

  test('a hub that stays busy, which leaves the part for the next try', async () => {
    const busy = (to: ServerResponse): unknown => to.writeHead(503, { 'retry-after': '0' }).end();
    await useHub({ onDownload: (_, to, nth) => (nth === 1 ? sendStart(to, 1000).socket?.end() : busy(to)) });
    await expectFailure(/answered 503.*is kept.*resumes at 1 kB/);
    const hub = await useHub();
    await expectWeights(await get());
    expect(hub.downloads[0]?.headers.range).toBe('bytes=1000-');
  });

  test('a stalled transfer', async () => {
    await useHub({ onDownload: (_, response) => sendStart(response, 1000) });
    vi.stubEnv('HF_HUB_DOWNLOAD_TIMEOUT', '1');
    await expectFailure(/stalled for 1 s.*resumes at 1 kB/);
  });

  test('a quantisation that is not there', async () => {
    await useHub();
    await expectFailure(/no Q8_0, only Q4_K_M/, ':Q8_0');
  });

  test('settings that rule the hub out', async () => {
    const hub = await useHub();
    vi.stubEnv('HF_HUB_OFFLINE', '1');
    await expectFailure(/HF_HUB_OFFLINE/);
    vi.stubEnv('HF_HUB_OFFLINE', '0').stubEnv('HF_ENDPOINT', 'mirror');
    await expectFailure(/HF_ENDPOINT is not an http/);
    expect(hub.requests).toEqual([]);
  });
});

/** All that comes before a model is loaded: its file, the choice of a default, and the engine's installation. */
import { mkdir, mkdtemp, readdir, readFile, rm, symlink, truncate, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import type { Model } from '../src/core/model.ts';
import { defaultModel } from '../src/models/builtin/default-model.ts';
import { startEngine } from '../src/models/builtin/engine.ts';
import { parseGgufHeader } from '../src/models/builtin/gguf-header.ts';
import { engineStatus, installEngine } from '../src/models/builtin/install.ts';
import { memoryLimit } from '../src/models/builtin/machine.ts';
import { openBuiltinModel } from '../src/models/builtin/open.ts';
import { findGgufFiles } from '../src/models/gguf-files.ts';
import { ggufHeader, stubGguf } from './support/gguf.ts';
import { REPO, startHub } from './support/hub.ts';

const SEEDED = { seed: 1, numRuns: 300 };
const CHAT = stubGguf({ 'tokenizer.chat_template': '{{ messages }}' });
const CPU = { name: 'linux-x64', gpu: false } as const;
const watch = { signal: new AbortController().signal, onProgress() {} };
let home: string;

beforeEach(async () => {
  home = await mkdtemp(join(tmpdir(), 'quiver-engine-'));
  for (const name of Object.keys(process.env)) if (/^(HF_|XDG_|LLAMA_)/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('HOME', home);
  if (process.platform === 'linux') vi.stubEnv('QUIVER_ENGINE_BUILD', 'cpu');
});

afterEach(async () => {
  vi.unstubAllEnvs();
  await rm(home, { recursive: true });
});

async function put(name: string, content: Buffer | string): Promise<string> {
  const path = join(home, name);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, content, { mode: 0o755 });
  return path;
}

function open(spec: string | undefined, signal = watch.signal): Promise<Model> {
  return openBuiltinModel({ ...watch, signal, spec, home, contextWindow: undefined });
}

describe('a model that cannot run is refused before the engine is installed', () => {
  afterEach(async () => expect(await readdir(home)).not.toContain('engine'));

  test.each([
    ['empty.gguf', '', /is not a GGUF file/],
    ['page.gguf', '<html>Not found</html>', /is not a GGUF file/],
    ['cut.gguf', CHAT.subarray(0, 60), /is truncated/],
    ['header.gguf', CHAT.subarray(0, -4096), /is truncated/],
    ['big-00001-of-00002.gguf', CHAT, /big-00002-of-00002.gguf does not exist/],
    ['embed.gguf', stubGguf({ 'llama.pooling_type': 1 }), /embedding model/],
    ['mmproj.gguf', stubGguf({ 'general.architecture': 'clip' }), /add-on/],
  ])('%s', async (name, content, message) => {
    await expect(open(await put(name, content))).rejects.toThrow(message);
  });

  test('a file that is missing, or a folder', async () => {
    await expect(open(join(home, 'none.gguf'))).rejects.toThrow(/none.gguf does not exist/);
    await expect(open(home)).rejects.toThrow(/is not a GGUF file/);
  });

  test('too large for memory, on disk or on the hub', async () => {
    const path = await put('huge.gguf', CHAT);
    await truncate(path, memoryLimit());
    await expect(open(path)).rejects.toThrow(/needs at least .* of memory/);

    const hub = await startHub({ 'huge.gguf': CHAT }, { listed: { size: memoryLimit() } });
    vi.stubEnv('HF_ENDPOINT', hub.url);
    await expect(open(`hf:${REPO}`)).rejects.toThrow(/needs at least .* of memory/);
    expect(hub.downloads).toEqual([]);
  });

  test('the default, where the hub refuses it', async () => {
    vi.stubEnv('HF_ENDPOINT', (await startHub({}, { status: 403 })).url);
    await expect(open(undefined)).rejects.toThrow(`Cannot download ${defaultModel().spec}`);
  });
});

test('the default model grows with memory', () => {
  const names = [2e9, 4e9, 8e9].map((memory) => defaultModel(memory).name);
  expect(names).toEqual(['Qwen3-0.6B', 'Qwen3-1.7B', 'Qwen3-4B-Instruct-2507']);
});

test('chat models on this disk are found, each once', async () => {
  const cached = await put('.cache/huggingface/hub/models--a--b/snapshots/1/b.gguf', CHAT);
  const split = await put('.lmstudio/models/a/c/c-00001-of-00002.gguf', CHAT);
  await put('.lmstudio/models/a/c/c-00002-of-00002.gguf', CHAT);
  await put('Downloads/embed.gguf', stubGguf({ 'llama.pooling_type': 3, 'tokenizer.chat_template': 'x' }));
  await put('Downloads/mmproj.gguf', stubGguf({ 'general.architecture': 'clip' }));
  await put('Downloads/broken.gguf', CHAT.subarray(0, 99));
  await put('Downloads/far/too/deep.gguf', CHAT);
  await symlink(cached, join(home, 'Downloads/again.gguf'));
  await symlink('.', join(home, 'Downloads/loop'));
  expect(await findGgufFiles()).toEqual([
    { path: cached, bytes: CHAT.length },
    { path: split, bytes: 2 * CHAT.length },
  ]);
});

describe('a GGUF header', () => {
  test('reads back, and is short when cut', () => {
    const value = fc.oneof(fc.string(), fc.nat(), fc.boolean(), fc.record({ strings: fc.array(fc.string()) }));
    fc.assert(
      fc.property(fc.dictionary(fc.string(), value), fc.nat(), (metadata, cut) => {
        const bytes = ggufHeader(metadata, [{ name: 'weight', shape: [8], type: 'F32' }]);
        const kept = Object.entries(metadata).filter(([, item]) => ['string', 'number'].includes(typeof item));
        expect(parseGgufHeader(bytes)).toEqual({ metadata: new Map(kept), lastTensorAt: bytes.length });
        expect(parseGgufHeader(bytes.subarray(0, 4 + (cut % (bytes.length - 36))))).toBe('short');
      }),
      SEEDED,
    );
  });

  test('never throws when damaged', () => {
    fc.assert(
      fc.property(fc.nat(200), fc.uint8Array(), (at, noise) => {
        expect(() => parseGgufHeader(Buffer.concat([CHAT.subarray(0, at), noise, CHAT.subarray(at)]))).not.toThrow();
      }),
      SEEDED,
    );
  });
});

describe('the engine, with a stand-in for npm', () => {
  const INSTALLS = `echo "$@" > args; mkdir -p node_modules/node-llama-cpp/dist
    echo 'exports.getLlama = async ({ gpu }) => { throw new Error("no " + (gpu || "cpu")) }' > node_modules/node-llama-cpp/dist/index.js`;

  async function useNpm(script: string): Promise<void> {
    vi.stubEnv('PATH', dirname(await put('bin/npm', `#!/bin/sh\n${script}\n`)) + delimiter + process.env.PATH);
  }

  test('is installed whole, with one build and no scripts, though two ask at once', async () => {
    await useNpm(INSTALLS);
    await Promise.all([installEngine(home, CPU, watch), installEngine(home, CPU, watch)]);
    const [folder = '', ...others] = await readdir(join(home, 'engine'));
    const read = (name: string): Promise<string> => readFile(join(home, 'engine', folder, name), 'utf8');
    expect(others).toEqual([]);
    expect(await read('args')).toContain('--ignore-scripts --omit=optional');
    expect(Object.keys(JSON.parse(await read('package.json')).dependencies)).toEqual([
      'node-llama-cpp',
      '@node-llama-cpp/linux-x64',
    ]);
  });

  test('falls back from a GPU build to the next, and reports the last failure', async () => {
    await useNpm(INSTALLS);
    const builds = [{ name: 'linux-x64-vulkan', gpu: 'vulkan' } as const, CPU];
    const started = startEngine('m.gguf', 'm', { ...watch, home, builds, contextWindow: undefined });
    await expect(started).rejects.toThrow(/\(linux-x64\): no cpu.*--base-url/);
  });

  test('shows as installed only after npm has succeeded', async () => {
    const model = await put('model.gguf', CHAT);
    await useNpm(`${INSTALLS}; echo 'npm error network unreachable' >&2; exit 1`);
    await expect(open(model)).rejects.toThrow(/npm failed: network unreachable.*quiver setup/);
    expect(await engineStatus(home)).toMatchObject({ installed: false });
    await useNpm(INSTALLS);
    await expect(open(model)).rejects.toThrow('Cannot start the built-in engine');
    expect(await engineStatus(home)).toMatchObject({ installed: true });
  });

  test('leaves nothing behind after Ctrl-C', async () => {
    await useNpm(`${INSTALLS}; touch "$HOME/begun"; exec sleep 600`);
    const stop = new AbortController();
    const opened = open(await put('model.gguf', CHAT), stop.signal);
    await vi.waitUntil(async () => (await readdir(home)).includes('begun'), 30_000);
    stop.abort();
    await expect(opened).rejects.toMatchObject({ name: 'AbortError' });
    expect(await readdir(join(home, 'engine'))).toEqual([]);
  });
});

import { readdir, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { hubCache } from '../host/hub-settings.ts';
import { inspectModel } from './builtin/model-file.ts';
import { isFirstShard } from './hub/shards.ts';

const TIME_LIMIT_MS = 3_000;
const SKIPPED_FOLDERS = /^(\.|(node_modules|blobs)$|datasets--)/;

/** Each with the number of folders to go down. Those that hold only models come first, in case time runs out. */
function places(): [folder: string, depth: number][] {
  const home = homedir();
  const cache = process.env.XDG_CACHE_HOME || join(home, '.cache');
  return [
    [hubCache(), 4],
    [process.env.LLAMA_CACHE || join(cache, 'llama.cpp'), 1],
    [join(home, 'Library/Caches/llama.cpp'), 1],
    [join(home, '.lmstudio/models'), 3],
    [join(cache, 'lm-studio/models'), 3],
    [join(home, '.node-llama-cpp/models'), 1],
    [join(home, '.local/share/nomic.ai/GPT4All'), 0],
    [join(home, 'jan/models'), 3],
    [join(home, 'llama.cpp/models'), 2],
    [join(home, 'models'), 3],
    [join(home, 'Models'), 3],
    [join(home, 'Downloads'), 1],
  ];
}

async function* ggufsBelow(folder: string, depth: number, deadline: number): AsyncGenerator<string> {
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    if (Date.now() > deadline) return;
    const path = join(folder, entry.name);
    if (/\.gguf$/i.test(entry.name) && !entry.isDirectory()) yield path;
    else if (depth > 0 && !entry.isFile() && !SKIPPED_FOLDERS.test(entry.name)) {
      yield* ggufsBelow(path, depth - 1, deadline);
    }
  }
}

/** Whole chat models in the places where other programs keep them. A split model is listed once, with its full size. */
export async function findGgufFiles(): Promise<{ path: string; bytes: number }[]> {
  const deadline = Date.now() + TIME_LIMIT_MS;
  const found = new Map<string, { path: string; bytes: number }>();
  for (const [folder, depth] of places()) {
    for await (const path of ggufsBelow(folder, depth, deadline)) {
      const model = isFirstShard(path) ? await inspectModel(path).catch(() => undefined) : undefined;
      if (!model?.chatTemplate) continue;
      const real = await realpath(path).catch(() => path);
      if (!found.has(real)) found.set(real, { path, bytes: model.bytes });
    }
  }
  return [...found.values()];
}

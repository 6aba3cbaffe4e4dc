import { open, stat } from 'node:fs/promises';
import { codeOf, Fixable, messageOf, QuiverError } from '../../core/errors.ts';
import { shardsOf } from '../hub/shards.ts';
import { chooseInstead } from './fixes.ts';
import { type GgufHeader, parseGgufHeader } from './gguf-header.ts';

/** A header holds the vocabulary, which is a few megabytes. */
const HEADER_SIZES = [1 << 16, 1 << 24, 1 << 27];

export interface ModelFile {
  /** The first shard, which is the one to load. */
  path: string;
  /** Of all shards together. */
  bytes: number;
  chatTemplate: string | undefined;
}

async function readHeader(path: string, size: number): Promise<ReturnType<typeof parseGgufHeader>> {
  const file = await open(path);
  try {
    for (const limit of HEADER_SIZES) {
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(Math.min(limit, size)), { position: 0 });
      const header = parseGgufHeader(buffer.subarray(0, bytesRead));
      if (header !== 'short' || limit >= size) return header;
    }
    return 'invalid';
  } finally {
    await file.close();
  }
}

async function inspectShard(path: string): Promise<GgufHeader & { size: number }> {
  const unreadable = (error: unknown): never => {
    const cause =
      codeOf(error) === 'ENOENT' ? 'does not exist' : `cannot be read (${codeOf(error) ?? messageOf(error)})`;
    throw new Fixable(`The model file ${path} ${cause}`, {
      terminal: 'Check --model, or run `quiver setup`.',
      app: 'Check the path.',
    });
  };
  const entry = await stat(path).catch(unreadable);
  const header = entry.isFile() ? await readHeader(path, entry.size).catch(unreadable) : 'invalid';
  if (header === 'invalid') {
    throw new Fixable(`${path} is not a GGUF file`, {
      terminal: 'Give --model a .gguf file or hf:OWNER/REPO.',
      app: 'Choose another.',
    });
  }
  if (header === 'short' || header.lastTensorAt >= entry.size) {
    throw new QuiverError(`The model file ${path} is truncated. Delete it and download it again.`);
  }
  return { ...header, size: entry.size };
}

function embeds({ metadata }: GgufHeader): boolean {
  const architecture = String(metadata.get('general.architecture'));
  return Boolean(metadata.get(`${architecture}.pooling_type`)) || architecture.includes('bert');
}

/** Checks that `path` is a model that makes embeddings, and gives the file to load. */
export async function inspectEmbedder(path: string): Promise<string> {
  const [first] = shardsOf(path);
  if (!embeds(await inspectShard(first))) throw new QuiverError(`${path} is not an embedding model.`);
  return first;
}

/** Checks that `path`, with its other shards, is a whole model that writes text. Throws a `QuiverError` if not. */
export async function inspectModel(path: string): Promise<ModelFile> {
  const [first, ...rest] = shardsOf(path);
  const header = await inspectShard(first);
  const { metadata, size } = header;
  const architecture = String(metadata.get('general.architecture'));
  const isPart = architecture === 'clip' || (metadata.get('general.type') ?? 'model') !== 'model';
  if (isPart || embeds(header)) {
    const kind = isPart ? 'an add-on to a model' : 'an embedding model';
    throw new Fixable(`${path} is ${kind} and cannot chat`, chooseInstead('an instruct model'));
  }
  let bytes = size;
  for (const shard of rest) bytes += (await inspectShard(shard)).size;
  return { path: first, bytes, chatTemplate: metadata.get('tokenizer.chat_template')?.toString() };
}

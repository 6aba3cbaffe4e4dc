const SHARD = /-\d{5}-of-(\d{5})(\.gguf)$/i;

/** All the files of the model that `path` is a file of, in order. A model that is not split has one. */
export function shardsOf(path: string): [string, ...string[]] {
  const shard = (index: number): string => path.replace(SHARD, `-${String(index).padStart(5, '0')}-of-$1$2`);
  const total = Number(SHARD.exec(path)?.[1] ?? 1);
  return [shard(1), ...Array.from({ length: total - 1 }, (_, index) => shard(index + 2))];
}

export function isFirstShard(path: string): boolean {
  return !SHARD.test(path) || /-00001-of-\d{5}\.gguf$/i.test(path);
}

/** The file's name without its folder, shard number and extension. */
export function modelName(path: string): string {
  return path
    .replace(/^.*[\\/]/, '')
    .replace(SHARD, '')
    .replace(/\.gguf$/i, '');
}

import { createHash } from 'node:crypto';
import { constants, createReadStream, existsSync } from 'node:fs';
import { mkdir, open, rename, rm, stat, statfs } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { QuiverError } from '../../core/errors.ts';
import type { Progress } from '../../core/model.ts';
import { byteSize } from '../../core/text.ts';
import { NetworkError } from '../../host/http.ts';
import type { Hub } from '../../host/hub-settings.ts';
import { blobPath, publish } from './cache.ts';
import type { HubFile } from './listing.ts';
import { withLock } from './lock.ts';
import { atCommit, hubGet } from './request.ts';

/** How a slow step is watched and stopped. */
export interface Watch {
  signal: AbortSignal;
  onProgress(progress: Progress): void;
}

/** Not `.incomplete`: the Python client appends to that file, under a kind of lock that Node cannot take. */
const partPath = (file: HubFile): string => `${blobPath(file)}.quiver-part`;

async function sizeOf(path: string): Promise<number> {
  return (await stat(path).catch(() => undefined))?.size ?? 0;
}

async function checkDisk(files: HubFile[], folder: string): Promise<void> {
  let needed = 0;
  for (const file of files) needed += file.bytes - ((await sizeOf(blobPath(file))) || (await sizeOf(partPath(file))));
  const { bavail, bsize, blocks } = await statfs(folder);
  // Some network file systems report no size at all.
  if (blocks === 0 || needed <= bavail * bsize) return;
  throw new QuiverError(
    `it needs ${byteSize(needed)} of disk and ${byteSize(bavail * bsize)} is free in ${folder} (HF_HOME moves the cache)`,
  );
}

/** One request for the rest of the file. Bytes are written at their own position, so a second writer does no harm. */
async function transfer(hub: Hub, file: HubFile, from: number, { signal, onProgress }: Watch): Promise<void> {
  const { host } = hub.endpoint;
  const path = file.path.split('/').map(encodeURIComponent).join('/');
  const range: Record<string, string> = from > 0 ? { range: `bytes=${from}-` } : {};
  const part = await open(partPath(file), constants.O_WRONLY | constants.O_CREAT);
  try {
    const { status, headers, body } = await atCommit(file.commit, (revision) =>
      hubGet(hub, new URL(`${file.repo}/resolve/${revision}/${path}`, hub.endpoint), signal, range),
    );
    // A server that ignores Range starts again from the first byte.
    let done = status === 206 ? Number(/^bytes (\d+)-/.exec(headers['content-range'] ?? '')?.[1] ?? from) : 0;
    for await (const chunk of body) {
      if (done + chunk.length > file.bytes) {
        await rm(partPath(file), { force: true });
        throw new QuiverError(`${host} sent more than the ${byteSize(file.bytes)} that it listed`);
      }
      await part.writev([chunk], done);
      done += chunk.length;
      onProgress({ label: `Downloading ${basename(file.path)}`, done, total: file.bytes });
    }
    if (done < file.bytes) throw new NetworkError(`${host}: the file ended early`);
  } finally {
    await part.close();
  }
}

/** Asks again after a broken transfer for as long as each try gets further. */
async function fill(hub: Hub, file: HubFile, watch: Watch): Promise<void> {
  let have = await sizeOf(partPath(file));
  while (have < file.bytes || !existsSync(partPath(file))) {
    try {
      return await transfer(hub, file, have, watch);
    } catch (error) {
      if (!(error instanceof QuiverError)) throw error;
      const before = have;
      have = await sizeOf(partPath(file));
      if (error instanceof NetworkError && have > before) continue;
      if (have === 0) throw error;
      throw new QuiverError(
        `${error.message} (the part so far is kept, and the next try resumes at ${byteSize(have)})`,
      );
    }
  }
}

async function verify(file: HubFile, { signal, onProgress }: Watch): Promise<void> {
  const hash = createHash('sha256');
  let done = 0;
  for await (const chunk of createReadStream(partPath(file), { highWaterMark: 1 << 22 })) {
    signal.throwIfAborted();
    hash.update(chunk);
    done += chunk.length;
    onProgress({ label: `Verifying ${basename(file.path)}`, done, total: file.bytes });
  }
  if (done === file.bytes && (!file.sha256 || hash.digest('hex') === file.sha256)) return;
  await rm(partPath(file), { force: true });
  throw new QuiverError(`${basename(file.path)} does not match its SHA-256 checksum, so it was deleted; try again`);
}

/** Brings `files`, all of one repository, into the cache. A file gets its name there only once it is verified. */
export async function downloadFiles(hub: Hub, files: HubFile[], watch: Watch): Promise<void> {
  for (const [index, file] of files.entries()) {
    const blob = blobPath(file);
    await mkdir(dirname(blob), { recursive: true });
    await checkDisk(files.slice(index), dirname(blob));
    const onWait = (): void => watch.onProgress({ label: `Waiting for another download of ${basename(file.path)}` });
    await withLock(`${blob}.quiver-lock`, { signal: watch.signal, onWait }, async () => {
      if (!existsSync(blob) || (await sizeOf(blob)) !== file.bytes) {
        await fill(hub, file, watch);
        await verify(file, watch);
        await rename(partPath(file), blob);
      }
      await publish(file);
    });
  }
}

/** The layout of the Hugging Face cache: content in `blobs`, and links to it by name in `snapshots/COMMIT`. */
import { existsSync } from 'node:fs';
import { link, mkdir, readdir, readFile, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { shortId } from '../../core/ids.ts';
import { hubCache } from '../../host/hub-settings.ts';
import { chooseModel } from './choose.ts';
import type { HubFile } from './listing.ts';
import type { HubSpec } from './spec.ts';

function repoFolder(repo: string): string {
  return join(hubCache(), `models--${repo.replace('/', '--')}`);
}

export function blobPath({ repo, blob }: HubFile): string {
  return join(repoFolder(repo), 'blobs', blob);
}

export function snapshotPath({ repo, commit, path }: HubFile): string {
  return join(repoFolder(repo), 'snapshots', commit, path);
}

/** The first file of a complete model in the cache that `spec` could mean, from the main branch if it is there. */
export function findCached(spec: HubSpec): Promise<string | undefined> {
  return findInCache(spec.repo, (present) => chooseModel(spec, present));
}

/** The file that `choose` picks among those of one cached commit of `repo`. */
export async function findInCache(
  repo: string,
  choose: (present: string[]) => string | undefined,
): Promise<string | undefined> {
  const folder = repoFolder(repo);
  const main = (await readFile(join(folder, 'refs', 'main'), 'utf8').catch(() => '')).trim();
  const commits = await readdir(join(folder, 'snapshots')).catch(() => []);
  for (const commit of commits.sort((a, b) => Number(b === main) - Number(a === main))) {
    const snapshot = join(folder, 'snapshots', commit);
    const names = await readdir(snapshot, { recursive: true }).catch(() => []);
    const present = names.filter((name) => existsSync(join(snapshot, name))).map((name) => name.replaceAll(sep, '/'));
    const chosen = choose(present);
    if (chosen) return join(snapshot, chosen);
  }
  return undefined;
}

/** Gives a finished blob its name, in one step, so that a reader never sees it missing. */
export async function publish(file: HubFile): Promise<void> {
  const [blob, target, refs] = [blobPath(file), snapshotPath(file), join(repoFolder(file.repo), 'refs')];
  await Promise.all([mkdir(dirname(target), { recursive: true }), mkdir(refs, { recursive: true })]);
  const draft = `${target}.${shortId(6)}`;
  // Windows lets few users make symbolic links.
  await symlink(relative(dirname(target), blob), draft).catch(() => link(blob, draft));
  await rename(draft, target).finally(() => rm(draft, { force: true }));
  await writeFile(join(refs, 'main'), file.commit);
}

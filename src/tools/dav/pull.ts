import { oneLine } from '../../core/text.ts';
import type { Linked } from './collections.ts';
import { ALL, entryId, FOLDER, record, unreadableIn } from './ledger.ts';
import { merge } from './merge.ts';
import type { Pass } from './pass.ts';
import { fetchMany, fetchOne, listAll, listChanged, type Version } from './remote.ts';
import { keyOf, Refused } from './request.ts';
import type { Resource } from './resource.ts';

const BATCH = 100;

/** What may have changed. What may be gone comes first, and is asked for like the rest: a listing alone deletes nothing. */
async function suspects<State extends Resource>(pass: Pass<State>, { id, remote, folder }: Linked): Promise<string[]> {
  const { link, entries } = pass;
  let versions: Version[] | undefined = folder.token ? await listChanged(link, remote.url, folder.token) : undefined;
  if (!versions?.length) {
    const listed = await listAll(link, remote.url);
    const present = new Set(listed.map(({ url }) => keyOf(url)));
    const missing = (await entries.list({ tag: id, limit: ALL })).filter(({ state }) => !present.has(keyOf(state.url)));
    versions = [...missing.map(({ state }) => ({ url: state.url, etag: undefined })), ...listed];
  }
  const changed: string[] = [];
  for (const { url, etag } of versions)
    if (etag && etag !== (await entries.get(entryId({ collection: id, url })))?.state.etag) changed.push(url);
  return [...versions.filter(({ etag }) => !etag).map(({ url }) => url), ...changed];
}

/** Takes in what has changed in one collection on the server. */
export async function pull<State extends Resource>(pass: Pass<State>, linked: Linked): Promise<void> {
  const { id, remote, folder } = linked;
  const report = (url: string, why: string): number =>
    pass.problems.push(`${oneLine(url.split('/').at(-1) ?? '', 80)} in "${remote.name}" could not be read: ${why}`);

  if (!remote.ctag || remote.ctag !== folder.ctag) {
    const urls = await suspects(pass, linked);
    let isWhole = true;
    for (let start = 0; start < urls.length; start += BATCH) {
      const batch = urls.slice(start, start + BATCH);
      const fetched = await fetchMany(pass.what.protocol, pass.link, remote.url, batch);
      for (const url of batch) {
        try {
          await merge(pass, { collection: id, url }, fetched.get(keyOf(url)) ?? (await fetchOne(pass.link, url)));
        } catch (error) {
          if (!(error instanceof Refused)) throw error;
          report(url, error.message);
          isWhole = false;
        }
      }
    }
    if (isWhole) await record(pass.data.shelf(FOLDER), id, { ...folder, ctag: remote.ctag, token: remote.token });
  }
  for (const { state } of await pass.entries.list({ tag: unreadableIn(id), limit: ALL }))
    report(state.url, state.problem ?? '');
}

/** The resources of one collection on a server. */
import type { Protocol } from './discover.ts';
import { child, type Entry, keyOf, type Link, NAMESPACES, propfind, query, Refused, send, textOf } from './request.ts';

const DIALECTS = {
  caldav: { report: 'cal:calendar-multiget', asked: 'cal:calendar-data', data: 'calendarData', type: 'text/calendar' },
  carddav: { report: 'card:addressbook-multiget', asked: 'card:address-data', data: 'addressData', type: 'text/vcard' },
};

export interface Version {
  url: string;
  etag: string | undefined;
}

export type Fetched = (Version & { raw: string }) | 'gone';

const escaped = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const etagOf = (entry: Entry | undefined): string | undefined => textOf(child(entry?.props, 'getetag'));
const isGone = (status: number): boolean => status === 404 || status === 410;

function versionsIn(entries: Entry[], collection: string): Version[] {
  const failed = entries.find(({ status }) => status >= 400 && !isGone(status));
  if (failed && keyOf(failed.url) === keyOf(collection)) throw new Refused(failed.status);
  return entries
    .filter(({ url }) => keyOf(url) !== keyOf(collection) && !url.endsWith('/'))
    .map((entry) => ({ url: entry.url, etag: etagOf(entry) }));
}

export async function listAll(link: Link, collection: string): Promise<Version[]> {
  const entries = await propfind(link, collection, 1, '<d:getetag/>');
  // Even an empty collection lists itself.
  if (entries.length === 0) throw new Refused(207);
  return versionsIn(entries, collection);
}

/** One that was removed has no ETag. Undefined where the server cannot tell, or tells only a part. */
export async function listChanged(link: Link, collection: string, token: string): Promise<Version[] | undefined> {
  const xml = `<d:sync-collection ${NAMESPACES}><d:sync-token>${escaped(token)}</d:sync-token><d:sync-level>1</d:sync-level><d:prop><d:getetag/></d:prop></d:sync-collection>`;
  try {
    return versionsIn(await query(link, collection, { method: 'REPORT', depth: 0, xml }), collection);
  } catch (error) {
    if (error instanceof Refused) return undefined;
    throw error;
  }
}

/** By `keyOf`. What is left out can be asked for with `fetchOne`, since one bad resource may spoil a whole answer. */
export async function fetchMany(
  protocol: Protocol,
  link: Link,
  collection: string,
  urls: string[],
): Promise<Map<string, Fetched>> {
  const { report, asked, data } = DIALECTS[protocol];
  const hrefs = urls.map((url) => `<d:href>${escaped(new URL(url).pathname)}</d:href>`).join('');
  const xml = `<${report} ${NAMESPACES}><d:prop><d:getetag/><${asked}/></d:prop>${hrefs}</${report}>`;
  const entries = await query(link, collection, { method: 'REPORT', depth: 1, xml }).catch((error: unknown) => {
    if (error instanceof Refused) return [];
    throw error;
  });
  const found = new Map<string, Fetched>();
  for (const entry of entries) {
    const raw = textOf(child(entry.props, data));
    if (isGone(entry.status)) found.set(keyOf(entry.url), 'gone');
    else if (raw) found.set(keyOf(entry.url), { url: entry.url, etag: etagOf(entry), raw: `${raw.trimEnd()}\r\n` });
  }
  return found;
}

/** A proxy that compresses makes the ETag in a header weak, and a server that rewrites what it is given sends none. */
async function strongEtag(link: Link, url: string, given: string | undefined): Promise<string | undefined> {
  return given && !given.startsWith('W/') ? given : etagOf((await propfind(link, url, 0, '<d:getetag/>'))[0]);
}

export async function fetchOne(link: Link, url: string): Promise<Fetched> {
  const { status, etag, text } = await send(link, url, { method: 'GET' });
  if (isGone(status)) return 'gone';
  if (status !== 200) throw new Refused(status);
  return { url, etag: await strongEtag(link, url, etag), raw: text };
}

/** Without an ETag it only creates. `overtaken` where the server's version is no longer that one. */
export async function put(
  protocol: Protocol,
  link: Link,
  { url, etag }: Version,
  raw: string,
): Promise<Version | 'overtaken'> {
  const headers = new Headers({ 'content-type': `${DIALECTS[protocol].type}; charset=utf-8` });
  headers.set(etag ? 'if-match' : 'if-none-match', etag ?? '*');
  const answer = await send(link, url, { method: 'PUT', headers, body: raw });
  if (answer.status === 412 || (etag && isGone(answer.status))) return 'overtaken';
  if (answer.status >= 300) throw new Refused(answer.status);
  return { url, etag: await strongEtag(link, url, answer.etag) };
}

export async function remove(link: Link, url: string, etag: string): Promise<'removed' | 'overtaken'> {
  const { status } = await send(link, url, { method: 'DELETE', headers: { 'if-match': etag } });
  if (status === 412) return 'overtaken';
  if (status >= 300 && !isGone(status)) throw new Refused(status);
  return 'removed';
}

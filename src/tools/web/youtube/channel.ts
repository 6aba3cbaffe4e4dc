import * as z from 'zod';
import { QuiverError } from '../../../core/errors.ts';
import type { Page } from '../fetch/content.ts';
import type { Reach } from '../fetch/download.ts';
import { readFeed } from '../fetch/feed.ts';
import { YOUTUBE } from './address.ts';
import { ask, callApi } from './service.ts';

const MAX_VIDEOS = 5;
const Resolved = z.object({ endpoint: z.object({ browseEndpoint: z.object({ browseId: z.string() }).optional() }) });

async function idOf(path: string, reach: Reach): Promise<string> {
  if (path.startsWith('channel/')) return path.slice('channel/'.length);
  const { endpoint } = await callApi('navigation/resolve_url', { url: `${YOUTUBE}/${path}` }, Resolved, reach);
  if (!endpoint.browseEndpoint) throw new QuiverError(`YouTube has no channel ${path}. Search for it first.`);
  return endpoint.browseEndpoint.browseId;
}

export async function latestOf(path: string, reach: Reach): Promise<Page> {
  const xml = await ask(`/feeds/videos.xml?channel_id=${encodeURIComponent(await idOf(path, reach))}`, reach);
  const { title, entries } = await readFeed(xml, YOUTUBE, reach.signal);
  const lines = entries
    .sort((a, b) => Date.parse(b.date) - Date.parse(a.date))
    .slice(0, MAX_VIDEOS)
    .map((video, index) => `${index === 0 ? 'Latest' : 'Earlier'}: [${video.title}](${video.url}), ${video.date}`);
  return { url: `${YOUTUBE}/${path}`, title, text: lines.join('\n') || 'The channel has no public videos.' };
}

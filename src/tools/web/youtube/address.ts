import { QuiverError } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import { webAddress, withoutFragment } from '../fetch/download.ts';

export const YOUTUBE = 'https://www.youtube.com';
const HOST = /^(?:(?:www|m|music)\.)?(?:youtube\.com|youtube-nocookie\.com|youtu\.be)$/;
const VIDEO_ID = /^[\w-]{11}$/;

/** `id` is all that is sent, and `url` holds it, so policy decides on `url`. */
export interface Named {
  id: string;
  url: string;
}

export const watchUrl = (id: string): string => `${YOUTUBE}/watch?v=${id}`;

function youtubeUrl(written: string): URL | undefined {
  const url = /[./]/.test(written) ? new URL(withoutFragment(webAddress(written))) : undefined;
  return url && HOST.test(url.hostname) ? url : undefined;
}

export function videoNamed(written: string): Named {
  const text = written.trim();
  const url = VIDEO_ID.test(text) ? new URL(watchUrl(text)) : youtubeUrl(text);
  const inPath = url?.hostname === 'youtu.be' ? /^\/([^/]+)/ : /^\/(?:shorts|embed|live|v)\/([^/]+)/;
  const id = url?.searchParams.get('v') ?? inPath.exec(url?.pathname ?? '')?.[1] ?? '';
  if (url && VIDEO_ID.test(id)) return { id, url: url.href };
  throw new QuiverError(`"${oneLine(text, 100)}" is not a YouTube video. Give its exact URL, or search for it first.`);
}

/** Its `id` is a path, such as `@name` or `channel/UC…`. */
export function channelNamed(written: string): Named {
  const text = written.trim();
  const isHandle = /^(?:@[\p{L}\p{N}._-]{1,100}|[\p{L}\p{N}_-]{1,100})$/u.test(text);
  const path = /^UC[\w-]{22}$/.test(text) ? `channel/${text}` : isHandle && `@${text.replace(/^@/, '')}`;
  const url = path ? new URL(path, YOUTUBE) : youtubeUrl(text);
  const id = /^\/(@[^/]+|(?:channel|c|user)\/[^/]+)/.exec(url?.pathname ?? '')?.[1];
  if (url && id) return { id, url: url.href };
  throw new QuiverError(`"${oneLine(text, 100)}" is not a channel. Give its @handle or URL, or search for it first.`);
}

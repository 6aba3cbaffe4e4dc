import * as z from 'zod';
import { QuiverError } from '../../../core/errors.ts';
import type { Page } from '../fetch/content.ts';
import type { Reach } from '../fetch/download.ts';
import { watchUrl } from './address.ts';
import { callApi } from './service.ts';

const Section = z.object({ sectionIdentifier: z.literal('comment-item-section'), contents: z.unknown() });
const Continuation = z.object({ token: z.string() });
const Comment = z.object({
  properties: z.object({ content: z.object({ content: z.string() }), publishedTime: z.string().optional() }),
  author: z.object({ displayName: z.string() }),
  toolbar: z.object({ likeCountNotliked: z.string().optional() }).optional(),
});

/** The values under `key` that have `shape`, at any depth: YouTube moves its parts more often than it renames them. */
function under<Shape>(key: string, shape: z.ZodType<Shape>, value: unknown): Shape[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, inner]): Shape[] => {
    const found = name === key ? shape.safeParse(inner) : undefined;
    return found?.success ? [found.data] : under(key, shape, inner);
  });
}

/** The first page of top comments, which is about twenty. */
export async function commentsOn(videoId: string, reach: Reach): Promise<Page> {
  const watch = await callApi('next', { videoId }, z.unknown(), reach);
  const [start] = under('continuationCommand', Continuation, under('itemSectionRenderer', Section, watch));
  if (!start) throw new QuiverError('There are no comments to read: they are turned off, or there is no such video.');
  const page = await callApi('next', { continuation: start.token }, z.unknown(), reach);
  const comments = under('commentEntityPayload', Comment, page).map(({ properties, author, toolbar }) => {
    const likes = toolbar?.likeCountNotliked?.trim();
    const about = [author.displayName, properties.publishedTime, likes && `${likes} likes`].filter(Boolean);
    return `${about.join(', ')}:\n${properties.content.content}`;
  });
  return { url: watchUrl(videoId), title: '', note: 'Top comments', text: comments.join('\n\n') || 'None were found.' };
}

/** The conversation that a request holds. */
import { UsageError } from '../../../core/errors.ts';
import { openPicture } from '../../../core/fit-picture.ts';
import { MAX_ATTACHMENT_BYTES } from '../../../core/limits.ts';
import { imageTypeOf } from '../../../core/picture.ts';
import { byteSize, count, joined } from '../../../core/text.ts';
import type { ChatRequest } from '../api/openai.ts';

const MAX_CHARS = 4_000_000;
const MAX_IMAGES = 100;

export interface Said {
  role: 'system' | 'user' | 'assistant';
  text: string;
  images: { name: string; bytes: Uint8Array }[];
}

function imageAt(url: string): Said['images'][number] {
  const start = /^data:[^,]{0,100};base64,/i.exec(url)?.[0];
  if (!start) throw new UsageError('An image_url must be a base64 data: URL. Quiver fetches no address for one.');
  const bytes = Buffer.from(url.slice(start.length), 'base64');
  if (bytes.length > MAX_ATTACHMENT_BYTES)
    throw new UsageError(`An image may have at most ${byteSize(MAX_ATTACHMENT_BYTES)}.`);
  return { name: `image.${imageTypeOf(bytes)?.replace('image/', '')}`, bytes };
}

function saidOf({ role, content }: ChatRequest['messages'][number]): Said {
  const parts = typeof content === 'string' ? [{ type: 'text' as const, text: content }] : (content ?? []);
  const images = parts.flatMap((part) => (part.type === 'image_url' ? imageAt(part.image_url.url) : []));
  if (images.length > 0 && role !== 'user') throw new UsageError("Only a user's message can hold an image.");
  const text = parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
  return { role: role === 'developer' ? 'system' : role, text, images };
}

/** Neighbours of one role are one message, or the model would be told of a turn between them that never was. */
export async function conversationIn({ messages }: ChatRequest): Promise<Said[]> {
  const turns: Said[] = [];
  for (const said of messages.map(saidOf)) {
    const last = turns.at(-1);
    if (last?.role !== said.role) turns.push(said);
    else Object.assign(last, { text: joined(last.text, said.text), images: last.images.concat(said.images) });
  }
  if (turns.reduce((sum, { text }) => sum + text.length, 0) > MAX_CHARS)
    throw new UsageError(`The messages may total ${count(MAX_CHARS)} characters.`);
  const images = turns.flatMap((said) => said.images);
  if (images.length > MAX_IMAGES) throw new UsageError(`A request may hold ${MAX_IMAGES} images.`);
  for (const [index, { bytes }] of images.entries()) await openPicture(`Image ${index + 1}`, bytes);
  return turns;
}

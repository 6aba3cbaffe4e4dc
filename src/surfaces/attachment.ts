/** What the model is given of a file that a user attaches, on any surface. */
import type { UserMessage } from '../agent/turn.ts';
import { decodeText } from '../core/decode.ts';
import { fitPicture } from '../core/fit-picture.ts';
import { imageTypeOf } from '../core/picture.ts';
import { documentText } from '../tools/extract/document.ts';

export type Attachment = NonNullable<UserMessage['attachments']>[number];

const AUDIO = /\.(aac|aiff?|amr|caf|flac|m4a|m4b|mp3|oga|ogg|opus|wav|weba|wma)$/i;
const VIDEO = /\.(3gp|avi|flv|m4v|mkv|mov|mp4|mpe?g|ogv|webm|wmv)$/i;

export const isRecording = (name: string): boolean => AUDIO.test(name) || VIDEO.test(name);

/** `whereabouts` is a sentence on where the tools find the file. */
export function recording(name: string, whereabouts: string): Attachment {
  const text = VIDEO.test(name)
    ? `[A video. ${whereabouts} transcribe_media gives what is said, and inspect_media what is shown.]`
    : `[A recording. ${whereabouts} Call transcribe_media for what is said.]`;
  return { name, text };
}

/**
 * A picture, a document's text or plain text, by what the bytes are. Undefined for any other file. `place` is called
 * for a file that tools may need, and says where it is. Throws a `QuiverError` for one that cannot be read.
 */
export async function readAttachment(
  name: string,
  bytes: Uint8Array,
  place: () => Promise<string>,
  signal = new AbortController().signal,
): Promise<Attachment | undefined> {
  if (imageTypeOf(bytes)) {
    const { picture, width, height } = await fitPicture(name, bytes);
    return { name, text: `[A picture of ${width} × ${height} pixels. ${await place()}]`, picture };
  }
  const document = await documentText(name, bytes, signal);
  if (document !== undefined) return { name, text: `[The text of a document. ${await place()}]\n${document}` };
  const text = decodeText(bytes);
  if (text !== undefined) return { name, text };
  return isRecording(name) ? recording(name, await place()) : undefined;
}

import type { Message } from 'grammy/types';
import * as z from 'zod';
import { oneLine } from '../../core/text.ts';

/** What Quiver needs of a message. A stored format. */
export const Incoming = z.object({
  update: z.number(),
  text: z.string(),
  file: z.object({ id: z.string(), name: z.string(), bytes: z.number(), isVoice: z.boolean() }).optional(),
  /** Someone else wrote it, so it is neither a command nor the user's own word. */
  forwarded: z.boolean().optional(),
  /** Shared by the messages of one album. */
  album: z.string().optional(),
  /** The message that it replies to. */
  replyTo: z.number().optional(),
  /** For a pressed button: the session that offered it. */
  sessionId: z.string().optional(),
});
export type Incoming = z.infer<typeof Incoming>;

function fileOf({ photo, voice, document, audio, video, video_note }: Message): Incoming['file'] {
  const named = document ?? audio ?? video;
  const file = named ?? voice ?? video_note ?? photo?.at(-1);
  const unnamed = photo ? 'photo.jpg' : voice ? 'voice.ogg' : video || video_note ? 'video.mp4' : 'file';
  const name = oneLine(named?.file_name ?? unnamed, 200);
  return file && { id: file.file_id, name, bytes: file.file_size ?? 0, isVoice: voice !== undefined };
}

export const incomingOf = (update: number, message: Message): Incoming => ({
  update,
  text: message.text ?? message.caption ?? '',
  file: fileOf(message),
  forwarded: message.forward_origin !== undefined,
  album: message.media_group_id,
  replyTo: message.reply_to_message?.message_id,
});

/** A text that starts with a path, such as /etc/hosts, is no command. */
export function commandOf({ text, forwarded }: Incoming): { name: string; rest: string } | undefined {
  const [start, name] = /^\/([\w-]+)(?:@\w+)?(?:\s+|$)/.exec(text) ?? [];
  if (!start || !name || forwarded) return undefined;
  return { name: name.toLowerCase(), rest: text.slice(start.length).trim() };
}

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Fixable, QuiverError } from '../../../core/errors.ts';
import type { Facilities } from '../../../core/facilities.ts';
import { oneLine } from '../../../core/text.ts';
import { type MediaFile, type MediaOptions, probeMedia } from '../ffmpeg.ts';
import { endpoint } from './endpoint.ts';
import { inPrivateFolder } from './private-folder.ts';
import { HOW_TO_SET_UP, type Recognizer, type Segment } from './recognizer.ts';
import { asWav, audibleParts, BYTES_PER_SECOND, decode, upToPause } from './sound.ts';
import { whisperCpp } from './whisper-cpp.ts';

/** 3.8 MB as WAV, far within the 25 MB that OpenAI takes. */
const PIECE_SECONDS = 120;
const PAUSE_WITHIN_SECONDS = 15;

/** What Whisper writes for sound without words, such as [BLANK_AUDIO] or (music). */
const NO_WORDS = /^(\[[^\]]*\]|\([^)]*\)|\*[^*]*\*|[^\p{L}\p{N}[(*])*$/u;

export interface Listening extends MediaOptions {
  recognize: Recognizer;
  /** From `languageCode`. */
  language?: string;
}

/** A stretch of a recording. Times count from the recording's start, to a hundredth of a second. */
export interface Piece {
  from: number;
  to: number;
  isLast: boolean;
  /** In order, and none overlaps the next. */
  segments: Segment[];
}

export const hundredths = (seconds: number): number => Math.round(seconds * 100) / 100;

/** Throws, saying how to set one up, where there is none or it lacks its program or model. */
export function openRecognizer(settings: Facilities['transcription'], workspace: string): Recognizer {
  if (settings.base_url) return endpoint(settings.base_url, settings);
  if (settings.model) return whisperCpp(settings.model, workspace);
  throw new Fixable('Transcribing speech is not set up', HOW_TO_SET_UP);
}

/** Throws unless `recognize` works. */
export async function tryRecognizer(recognize: Recognizer, signal: AbortSignal): Promise<void> {
  await recognize(asWav(Buffer.alloc(2 * BYTES_PER_SECOND)), 'en', signal);
}

/** The piece that starts at `from`. */
export async function transcribePiece(file: MediaFile, from: number, listening: Listening): Promise<Piece> {
  const { recognize, language, signal } = listening;
  const decoded = await decode(file, from, PIECE_SECONDS, listening);
  const isLast = decoded.length < (PIECE_SECONDS - 1) * BYTES_PER_SECOND;
  const whole = isLast ? decoded : upToPause(decoded, PAUSE_WITHIN_SECONDS);
  const segments: Segment[] = [];
  for (const { at, sound } of audibleParts(whole)) {
    const placed = (time: number): number =>
      Math.max(segments.at(-1)?.end ?? 0, hundredths(from + at + Math.min(time, sound.length / BYTES_PER_SECOND)));
    for (const { start, end, text } of await recognize(asWav(sound), language, signal)) {
      if (NO_WORDS.test(text)) continue;
      segments.push({ start: placed(start), end: placed(Math.max(start, end)), text: oneLine(text, Infinity) });
    }
  }
  return { from, to: hundredths(from + whole.length / BYTES_PER_SECOND), isLast, segments };
}

/** The words of a voice message in any format, for a surface. Empty where nobody spoke. Nothing is kept. */
export function transcribeRecording(bytes: Uint8Array, maxSeconds: number, listening: Listening): Promise<string> {
  return inPrivateFolder(async (folder) => {
    const file = { path: join(folder, 'recording'), name: 'The recording' };
    await writeFile(file.path, bytes);
    if (!(await probeMedia(file, listening)).hasAudio) throw new QuiverError('The recording has no audio track.');
    // A browser's recording does not state its length, and any other may state it wrongly.
    if ((await decode(file, 0, maxSeconds + 1, listening)).length > maxSeconds * BYTES_PER_SECOND)
      throw new QuiverError(`The recording is longer than ${Math.floor(maxSeconds / 60)} minutes, which is the limit.`);
    const segments: Segment[] = [];
    for (let from = 0; from < maxSeconds; ) {
      const piece = await transcribePiece(file, from, listening);
      segments.push(...piece.segments);
      from = piece.isLast ? maxSeconds : piece.to;
    }
    return segments.map(({ text }) => text).join(' ');
  });
}

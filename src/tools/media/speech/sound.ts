/** Sound as Whisper takes it: 16-bit mono at 16 kHz. */
import { type MediaFile, type MediaOptions, runFfmpeg } from '../ffmpeg.ts';

const RATE = 16_000;
export const BYTES_PER_SECOND = 2 * RATE;
const DECODE_TIMEOUT_MS = 120_000;

/** Loudness is measured in frames of a tenth of a second. */
const FRAME_BYTES = BYTES_PER_SECOND / 10;
/** About 60 dB below full scale. */
const FAINTEST = 30;
const ABOVE_BACKGROUND = 1.4;
const LONG_SILENCE_FRAMES = 50;
const MARGIN_FRAMES = 5;
/** Fewer are a click. */
const MIN_LOUD_FRAMES = 2;

/** Gaps in the track, and a late start, become silence, so that times are those of a player. */
export function decode(file: MediaFile, from: number, seconds: number, options: MediaOptions): Promise<Buffer> {
  const track = ['-map', '0:a:0', '-af', 'aresample=async=1:first_pts=0', '-t', String(seconds)];
  const job = {
    before: from > 0 ? ['-ss', from.toFixed(2)] : [],
    output: [...track, '-ac', '1', '-ar', String(RATE), '-f', 's16le'],
    timeoutMs: DECODE_TIMEOUT_MS,
    maxBytes: (seconds + 1) * BYTES_PER_SECOND,
  };
  return runFfmpeg(file, job, options);
}

export function asWav(sound: Buffer): Buffer {
  const header = Buffer.from('RIFF....WAVEfmt ....................data....');
  header.writeUInt32LE(36 + sound.length, 4);
  header.writeUInt32LE(16, 16);
  header.writeUInt16LE(1, 20);
  header.writeUInt16LE(1, 22);
  header.writeUInt32LE(RATE, 24);
  header.writeUInt32LE(BYTES_PER_SECOND, 28);
  header.writeUInt16LE(2, 32);
  header.writeUInt16LE(16, 34);
  header.writeUInt32LE(sound.length, 40);
  return Buffer.concat([header, sound]);
}

/** The standard deviation of each frame, which a microphone's constant offset does not raise. */
function loudness(sound: Buffer): number[] {
  return Array.from({ length: Math.floor(sound.length / FRAME_BYTES) }, (_, frame) => {
    let [sum, squares] = [0, 0];
    for (let at = frame * FRAME_BYTES; at < (frame + 1) * FRAME_BYTES; at += 2) {
      const sample = sound.readInt16LE(at);
      sum += sample;
      squares += sample * sample;
    }
    const samples = FRAME_BYTES / 2;
    return Math.sqrt(Math.max(0, squares / samples - (sum / samples) ** 2));
  });
}

/** `sound` up to the quietest moment of its last `seconds`, so that no word is cut in two. */
export function upToPause(sound: Buffer, seconds: number): Buffer {
  const levels = loudness(sound);
  const quietest = levels.lastIndexOf(Math.min(...levels.slice(-10 * seconds)));
  return sound.subarray(0, quietest * FRAME_BYTES + FRAME_BYTES / 2);
}

/** The parts that rise above the steady background, each with its start in seconds. Whisper invents words for the rest. */
export function audibleParts(sound: Buffer): { at: number; sound: Buffer }[] {
  const levels = loudness(sound);
  const background = levels.toSorted((a, b) => a - b)[Math.floor(levels.length / 20)] ?? 0;
  const threshold = Math.max(FAINTEST, background * ABOVE_BACKGROUND);
  const parts: { first: number; last: number; loud: number }[] = [];
  for (const [frame, level] of levels.entries()) {
    if (level <= threshold) continue;
    const part = parts.at(-1);
    if (part && frame - part.last <= LONG_SILENCE_FRAMES) Object.assign(part, { last: frame, loud: part.loud + 1 });
    else parts.push({ first: frame, last: frame, loud: 1 });
  }
  return parts
    .filter(({ loud }) => loud >= MIN_LOUD_FRAMES)
    .map(({ first, last }) => {
      const start = Math.max(0, first - MARGIN_FRAMES) * FRAME_BYTES;
      return { at: start / BYTES_PER_SECOND, sound: sound.subarray(start, (last + 1 + MARGIN_FRAMES) * FRAME_BYTES) };
    });
}

import { QuiverError } from '../../../core/errors.ts';
import { fitPicture } from '../../../core/fit-picture.ts';
import type { Picture } from '../../../core/picture.ts';
import { type MediaFile, type MediaOptions, probeMedia, runFfmpeg } from '../ffmpeg.ts';

const FRAMES = 4;
/** Several frames must fit a small window together. */
const SIDE = { one: 1568, several: 768 };
const MAX_PIXELS = 50_000_000;
const JOB = { timeoutMs: 60_000, maxBytes: 20_000_000 };

/** Seconds, from `90`, `90s`, `1:30` or `0:01:30.5`. */
function secondsIn(timestamp: string): number {
  const parts = /^((?:\d{1,3}:){0,2}\d{1,7}(?:\.\d+)?) ?s?$/.exec(timestamp.trim())?.[1]?.split(':');
  if (!parts) throw new QuiverError('Give timestamp as seconds, such as "90", or as "1:30".');
  return parts.reduce((sum, part) => sum * 60 + Number(part), 0);
}

function clock(seconds: number): string {
  const tenths = Math.round(seconds * 10);
  return `${Math.floor(tenths / 600)}:${tenths % 600 < 100 ? '0' : ''}${(tenths % 600) / 10}`;
}

/** The frame at `timestamp`, or without one a few from across the video. `what` says which they are. */
export async function framesOf(
  file: MediaFile,
  timestamp: string | undefined,
  options: MediaOptions,
): Promise<{ pictures: Picture[]; what: string }> {
  const wanted = timestamp ? secondsIn(timestamp) : undefined;
  const { seconds, video } = await probeMedia(file, options);
  if (!video) throw new QuiverError(`${file.name} has sound but no picture. Use transcribe_media.`);
  if (video.width * video.height > MAX_PIXELS)
    throw new QuiverError(`${file.name} has frames of more than ${MAX_PIXELS / 1e6} megapixels.`);
  const spread = seconds ? Array.from({ length: FRAMES }, (_, index) => ((index + 0.5) * seconds) / FRAMES) : [0];
  const times = wanted === undefined ? spread : [wanted];
  const side = times.length > 1 ? SIDE.several : SIDE.one;
  // The first step makes the pixels square, as a player does.
  const scale = `scale=iw*sar:ih,scale='min(${side},iw)':'min(${side},ih)':force_original_aspect_ratio=decrease`;
  const output = ['-map', `0:${video.index}`, '-frames:v', '1', '-vf', scale, '-c:v', 'png', '-f', 'image2pipe'];
  const pictures: Picture[] = [];
  for (const time of times) {
    const before = time > 0 ? ['-ss', time.toFixed(3)] : [];
    const png = await runFfmpeg(file, { before, output, ...JOB }, options);
    if (png.length > 0) pictures.push((await fitPicture(clock(time), png)).picture);
  }
  const length = seconds ? `, which is ${clock(seconds)} long` : '';
  if (pictures.length === 0) throw new QuiverError(`There is no frame at that time in ${file.name}${length}.`);
  const at = pictures.map(({ name }) => name).join(', ');
  return { pictures, what: `${pictures.length > 1 ? 'frames' : 'the frame'} at ${at} of ${file.name}${length}` };
}

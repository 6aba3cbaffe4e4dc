import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { TestContext } from 'vitest';
import { messageOf } from '../../../src/core/errors.ts';
import { needsProgram } from '../../support/programs.ts';
import { convertWhisper } from './convert-whisper.ts';
import { CACHE, downloadWeights } from './real-model.ts';

const REPO = 'openai/whisper-tiny';

/** The path of a real Whisper, which is downloaded and converted the first time. */
export async function needWhisper(context: TestContext): Promise<string> {
  needsProgram(context, 'whisper-cli', 'Install whisper.cpp; conda-forge has it.');
  const path = join(CACHE, 'ggml-tiny-q8_0.bin');
  if (existsSync(path)) return path;
  const weights = await downloadWeights(REPO, context.signal).catch((error) =>
    context.skip(`${REPO} cannot be downloaded (${messageOf(error)}): set HF_ENDPOINT, or put a copy at ${path}.`),
  );
  await mkdir(CACHE, { recursive: true });
  await convertWhisper(weights, `${path}.full`);
  execFileSync('whisper-quantize', [`${path}.full`, `${path}.part`, 'q8_0'], { stdio: 'ignore' });
  await rm(`${path}.full`);
  await rename(`${path}.part`, path);
  return path;
}

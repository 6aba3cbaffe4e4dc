import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import * as z from 'zod';
import { Fixable, QuiverError } from '../../../core/errors.ts';
import { parseJson } from '../../../core/json.ts';
import { orAbort } from '../../../core/or-abort.ts';
import { oneLine } from '../../../core/text.ts';
import { onHost, runCommand } from '../../../host/command.ts';
import { findProgram } from '../../../host/programs.ts';
import { expandHome } from '../../../host/workspace.ts';
import { inPrivateFolder } from './private-folder.ts';
import { HOW_TO_SET_UP, RECOGNIZE_TIMEOUT_MINUTES, type Recognizer } from './recognizer.ts';

const Output = z.object({
  transcription: z.array(z.object({ offsets: z.object({ from: z.number(), to: z.number() }), text: z.string() })),
});

/** One runs at a time, since each takes several cores and holds its own copy of the model. */
let queue: Promise<unknown> = Promise.resolve();

export function whisperProgram(workspace: string): string {
  const program = findProgram('whisper-cli', workspace);
  if (program) return program;
  throw new QuiverError(
    'Transcribing on this machine needs whisper-cli on the PATH, outside the workspace. Install whisper-cpp with Homebrew, or build it from github.com/ggml-org/whisper.cpp.',
  );
}

export function whisperCpp(model: string, workspace: string): Recognizer {
  const program = whisperProgram(workspace);
  const path = expandHome(model);
  if (!isAbsolute(path)) throw new Fixable(`The speech model "${model}" is not a file's full path`, HOW_TO_SET_UP);
  if (!existsSync(path)) throw new Fixable(`The speech model ${path} does not exist`, HOW_TO_SET_UP);

  const recognize: Recognizer = (wav, language, signal) =>
    inPrivateFolder(async (cwd) => {
      await writeFile(join(cwd, 'sound.wav'), wav);
      // With no earlier text as context, one mistake cannot repeat itself to the end.
      const flags = ['--language', language ?? 'auto', '--max-context', '0', '--no-prints', '--output-json'];
      const { argv, env } = onHost([program, '--model', path, ...flags, '--file', 'sound.wav']);
      // Threads that spin while they wait get very slow where a language model shares the cores.
      const launch = { argv, env: { OMP_WAIT_POLICY: 'passive', ...env } };
      const timeoutMs = RECOGNIZE_TIMEOUT_MINUTES * 60_000;
      const { output, exitCode, stopped } = await runCommand(launch, { cwd, timeoutMs, signal });
      signal.throwIfAborted();
      if (stopped)
        throw new QuiverError(`Whisper took over ${RECOGNIZE_TIMEOUT_MINUTES} minutes. Choose a smaller model.`);
      if (exitCode !== 0 && output.includes('failed to initialize whisper context'))
        throw new Fixable(`whisper.cpp cannot load ${path}, which must be a Whisper model in ggml form`, HOW_TO_SET_UP);
      const written = await readFile(join(cwd, 'sound.wav.json'), 'utf8').catch(() => '');
      const segments = Output.safeParse(parseJson(written)).data?.transcription;
      if (!segments) throw new QuiverError(`whisper-cli failed with exit code ${exitCode}: ${oneLine(output, 300)}`);
      return segments.map(({ offsets, text }) => ({ start: offsets.from / 1000, end: offsets.to / 1000, text }));
    });

  return (wav, language, signal) => {
    const turn = queue.then(() => recognize(wav, language, signal));
    queue = turn.catch(() => undefined);
    return orAbort(turn, signal);
  };
}

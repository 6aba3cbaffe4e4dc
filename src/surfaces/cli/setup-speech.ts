import { type Config, loadConfig } from '../../config/load.ts';
import { configPath } from '../../config/paths.ts';
import { Scalars } from '../../config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { findProgram } from '../../host/programs.ts';
import { openRecognizer } from '../../tools/media/speech/transcribe.ts';
import { chooseTranscriber, removeTranscriber, shownServer } from '../server/speech-settings.ts';
import type { Options } from './flags.ts';
import { interruptible } from './interrupt.ts';
import { withProgress } from './terminal/progress.ts';
import { note } from './terminal/screen.ts';

const KEY_VARIABLE = 'QUIVER_TRANSCRIPTION_API_KEY';

function checked(key: 'model' | 'base_url' | 'api_key', source: string, typed?: string): string | undefined {
  const { data, error } = Scalars.shape[key].safeParse(typed);
  if (error) throw new UsageError(`${source} ${error.issues[0]?.message}.`);
  return data;
}

/** Does what the transcription flags of `setup` say. False where none was given. */
export async function setUpSpeech({ transcriptionModel, transcriptionUrl }: Options): Promise<boolean> {
  const model = checked('model', '--transcription-model', transcriptionModel);
  const baseUrl = checked('base_url', '--transcription-url', transcriptionUrl);
  if (!model && !baseUrl) return false;
  const config = loadConfig({ projectFolders: [] });
  const saved = `Saved in ${configPath(config.home)}.`;
  if (model === 'none') {
    await removeTranscriber(config.home);
    note(`Speech is no longer transcribed. ${saved}`);
    return true;
  }
  const choice = { model, baseUrl, apiKey: checked('api_key', KEY_VARIABLE, process.env[KEY_VARIABLE] || undefined) };
  const chosen = await interruptible((signal) =>
    withProgress((onProgress) => chooseTranscriber(config, choice, { workspace: config.home, signal, onProgress })),
  );
  note(`Speech is now transcribed by ${shownServer(chosen) ?? chosen.model}. ${saved}`);
  return true;
}

/** For `doctor`. */
export async function checkSpeech({ home, facilities: { transcription } }: Config): Promise<string> {
  const chosen = shownServer(transcription) ?? transcription.model;
  if (!chosen) return 'not transcribed; `quiver setup --transcription-model default` adds that';
  openRecognizer(transcription, home);
  if (!findProgram('ffmpeg', home)) throw new UsageError('Transcribing needs ffmpeg. Install it.');
  return `transcribed by ${chosen}`;
}

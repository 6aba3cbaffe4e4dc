/** Choosing the transcriber, for Settings and `quiver setup` alike. */
import { resolve } from 'node:path';
import type { Config } from '../../config/load.ts';
import { saveSettings } from '../../config/save.ts';
import { UsageError } from '../../core/errors.ts';
import type { Facilities } from '../../core/facilities.ts';
import { expandHome } from '../../host/workspace.ts';
import type { Watch } from '../../models/hub/download.ts';
import { DEFAULT_WHISPER, fetchWhisper } from '../../models/hub/whisper.ts';
import { addressOf } from '../../models/remote/endpoint.ts';
import { openRecognizer, tryRecognizer } from '../../tools/media/speech/transcribe.ts';
import { whisperProgram } from '../../tools/media/speech/whisper-cpp.ts';

type Settings = Facilities['transcription'];

export interface SpeechChoice {
  /** A model of the server. Without a server: `default`, a name to download, or a ggml file. */
  model?: string;
  baseUrl?: string;
  /** Null removes it, and undefined keeps it. */
  apiKey?: string | null;
}

export const shownServer = ({ base_url }: Settings): string | undefined =>
  base_url && addressOf({ baseUrl: base_url, apiKey: undefined });

function onServer(baseUrl: string, { model, apiKey }: SpeechChoice, earlier: Settings): Settings {
  // An address is shown without its query and credentials, and those stay when it comes back unchanged.
  const base_url = (shownServer(earlier) === baseUrl && earlier.base_url) || baseUrl;
  // A key is never sent to another address than the one that it was given for.
  const kept = base_url === earlier.base_url ? earlier.api_key : undefined;
  return { model, base_url, api_key: apiKey === undefined ? kept : (apiKey ?? undefined) };
}

async function onThisMachine({ model = 'default' }: SpeechChoice, workspace: string, watch: Watch): Promise<Settings> {
  // Without the program, the download would be for nothing.
  whisperProgram(workspace);
  if (/\/|\.bin$/.test(model)) return { model: resolve(expandHome(model)) };
  if (!/^[\w.-]+$/.test(model)) throw new UsageError('A speech model is a name such as small, or a ggml file.');
  return { model: await fetchWhisper(model === 'default' ? DEFAULT_WHISPER : model, watch) };
}

/** Downloads or reaches the transcriber and tries it. What does not work is not saved over what did. */
export async function chooseTranscriber(
  { home, facilities }: Config,
  choice: SpeechChoice,
  { workspace, ...watch }: Watch & { workspace: string },
): Promise<Settings> {
  const { model, base_url, api_key } = choice.baseUrl
    ? onServer(choice.baseUrl, choice, facilities.transcription)
    : await onThisMachine(choice, workspace, watch);
  const transcription = { model, base_url, api_key };
  watch.onProgress({ label: 'Testing the transcriber' });
  await tryRecognizer(openRecognizer(transcription, workspace), watch.signal);
  watch.signal.throwIfAborted();
  await saveSettings(home, { transcription });
  return transcription;
}

export const removeTranscriber = (home: string): Promise<void> => saveSettings(home, { transcription: undefined });

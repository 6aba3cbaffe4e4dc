import { messageOf, rethrowForApp } from '../../../core/errors.ts';
import { MAX_VOICE_SECONDS } from '../../../core/limits.ts';
import type { Progress } from '../../../core/model.ts';
import { WHISPER_MODELS, whisperNameOf } from '../../../models/hub/whisper.ts';
import { languageCode } from '../../../tools/media/speech/language.ts';
import { openRecognizer, transcribeRecording } from '../../../tools/media/speech/transcribe.ts';
import { whisperProgram } from '../../../tools/media/speech/whisper-cpp.ts';
import { chooseTranscriber, removeTranscriber, shownServer } from '../../server/speech-settings.ts';
import type { Preparation } from '../api/settings.ts';
import type { speechRoutes } from '../api/speech.ts';
import { HttpError } from '../failure.ts';
import type { Handlers } from '../handler.ts';

const AT_ONCE = { each: 2, all: 6 };
/** A recorder runs on a little after it is told to stop. */
const GRACE_SECONDS = 10;

/** Why `attempt` fails, in the app's words. */
const problemOf = (attempt: () => unknown): Promise<string | null> =>
  Promise.resolve()
    .then(attempt)
    .catch(rethrowForApp)
    .then(() => null, messageOf);

export function speechHandlers(): Handlers<keyof typeof speechRoutes> {
  const underWay = new Set<{ userId: string }>();
  let change: { state: Preparation; cancel: AbortController } | undefined;
  function cancelChange(): void {
    change?.cancel.abort();
    change = undefined;
  }

  return {
    async 'GET /api/speech'({ server, user }) {
      const workspace = await server.folderOf(user);
      return { problem: await problemOf(() => openRecognizer(server.config().facilities.transcription, workspace)) };
    },
    async 'POST /api/speech/transcriptions'({ server, user, context, query }) {
      const workspace = await server.folderOf(user);
      const own = [...underWay].filter(({ userId }) => userId === user.id);
      if (own.length >= AT_ONCE.each || underWay.size >= AT_ONCE.all)
        throw new HttpError(429, 'Other recordings are being transcribed. Try again in a moment.');
      const place = { userId: user.id };
      underWay.add(place);
      const signal = AbortSignal.any([context.req.raw.signal, server.closing]);
      try {
        const bytes = new Uint8Array(await context.req.arrayBuffer());
        const recognize = openRecognizer(server.config().facilities.transcription, workspace);
        const listening = { recognize, workspace, signal, language: languageCode(query.language) };
        return { text: await transcribeRecording(bytes, MAX_VOICE_SECONDS + GRACE_SECONDS, listening) };
      } catch (error) {
        if (signal.aborted) throw new HttpError(409, 'Transcribing was stopped. Try again.');
        return rethrowForApp(error);
      } finally {
        underWay.delete(place);
      }
    },
    async 'GET /api/speech/settings'({ server, user }) {
      const workspace = await server.folderOf(user);
      const [saved, state] = [server.config().facilities.transcription, change?.state];
      const { model, base_url, api_key } = saved;
      return {
        model: model ? (whisperNameOf(model) ?? model) : null,
        baseUrl: shownServer(saved) ?? null,
        hasKey: api_key !== undefined,
        problem: model || base_url ? await problemOf(() => openRecognizer(saved, workspace)) : null,
        localProblem: await problemOf(() => whisperProgram(workspace)),
        offered: WHISPER_MODELS,
        change: state ?? null,
      };
    },
    async 'PUT /api/speech/settings'({ server, user, body }) {
      const workspace = await server.folderOf(user);
      const model = body.model ?? 'default';
      cancelChange();
      const mine: typeof change = {
        state: { model, state: 'working', label: 'Starting' },
        cancel: new AbortController(),
      };
      change = mine;
      const signal = AbortSignal.any([mine.cancel.signal, server.closing]);
      const onProgress = (progress: Progress): void => {
        mine.state = { model, state: 'working', ...progress };
      };
      void problemOf(() => chooseTranscriber(server.config(), body, { workspace, signal, onProgress })).then(
        (problem) => {
          mine.state = { model, state: problem === null ? 'ready' : 'failed', label: problem ?? 'Ready' };
        },
      );
    },
    async 'DELETE /api/speech/settings'({ server }) {
      cancelChange();
      await removeTranscriber(server.config().home);
    },
    'DELETE /api/speech/settings/change': async () => cancelChange(),
  };
}

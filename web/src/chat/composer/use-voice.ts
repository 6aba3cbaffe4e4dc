import { type RefObject, useEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { api } from '../../api/client.ts';
import { focusComposer } from '../state/answer.ts';
import type { DraftStore } from '../state/draft.ts';
import { type Recording, record, recordingProblem } from './microphone.ts';

type State =
  | { step: 'idle'; error?: unknown; retry?(): void }
  | { step: 'opening' | 'transcribing' }
  | { step: 'recording'; recording: Recording };

export interface Voice {
  state: State;
  start(): void;
  /** Ends the recording and puts its words into the draft. */
  finish(): void;
  cancel(): void;
}

/** Selected text is not replaced, since it may have been selected while the user waited. */
function insert(words: string, draft: DraftStore, box: HTMLTextAreaElement | null): void {
  const { text } = draft.get();
  const at = box?.selectionEnd ?? text.length;
  const upToCursor = text.slice(0, at).replace(/\S$/, '$& ') + words;
  flushSync(() => draft.update({ text: upToCursor + text.slice(at).replace(/^[\p{L}\p{N}]/u, ' $&') }));
  box?.setSelectionRange(upToCursor.length, upToCursor.length);
}

/** Dictation into `draft`. The sound goes to Quiver's server and nowhere else, and leaving the chat discards it. */
export function useVoice(draft: DraftStore, box: RefObject<HTMLTextAreaElement | null>): Voice {
  const [state, setState] = useState<State>({ step: 'idle' });
  const latest = useRef<AbortController>(null);

  /** Takes the place of whatever was going on. */
  async function run(
    meanwhile: State,
    work: (signal: AbortSignal) => Promise<State>,
    retry?: () => void,
  ): Promise<void> {
    latest.current?.abort();
    latest.current = new AbortController();
    const { signal } = latest.current;
    setState(meanwhile);
    const next = await work(signal).catch((error: unknown): State => ({ step: 'idle', error, retry }));
    if (!signal.aborted) setState(next);
  }

  async function open(signal: AbortSignal): Promise<State> {
    const problem = recordingProblem() ?? (await api('GET /api/speech', { signal })).problem;
    if (problem) throw new Error(problem);
    const recording = await record();
    if (signal.aborted) recording.discard();
    signal.addEventListener('abort', recording.discard);
    return { step: 'recording', recording };
  }

  function transcribe(sound: Promise<Blob>): void {
    const work = async (signal: AbortSignal): Promise<State> => {
      const file = await sound;
      const { text } = file.size > 0 ? await api('POST /api/speech/transcriptions', { file, signal }) : { text: '' };
      if (!text) return { step: 'idle', error: 'No speech was heard. Check that the right microphone is on.' };
      insert(text, draft, box.current);
      focusComposer();
      return { step: 'idle' };
    };
    void run({ step: 'transcribing' }, work, () => transcribe(sound));
  }

  function cancel(): void {
    latest.current?.abort();
    setState({ step: 'idle' });
  }
  useEffect(() => cancel, [draft]);

  return {
    state,
    start: () => void run({ step: 'opening' }, open),
    finish: () => state.step === 'recording' && transcribe(state.recording.finish()),
    cancel,
  };
}

import { Check, Mic, X } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { MAX_VOICE_SECONDS } from '../../../../src/core/limits.ts';
import { clock } from '../../../../src/core/text.ts';
import { IconButton } from '../../ui/button.tsx';
import { Spinner } from '../../ui/progress.tsx';
import { focusComposer } from '../state/answer.ts';
import type { Recording } from './microphone.ts';
import type { Voice } from './use-voice.ts';

const BARS = 120;
const TICK_MS = 100;
const WARNING_SECONDS = 30;
const STEPS = { opening: 'Waiting for the microphone…', recording: 'Recording', transcribing: 'Transcribing…' };

function Meter({ recording, onEnd }: { recording: Recording; onEnd(): void }): ReactNode {
  const [bars, setBars] = useState<{ at: number; level: number }[]>([]);
  useEffect(() => {
    const timer = setInterval(() => {
      const bar = { at: recording.seconds(), level: recording.level() };
      if (bar.at >= MAX_VOICE_SECONDS || !recording.isLive()) onEnd();
      else setBars((earlier) => [...earlier.slice(1 - BARS), bar]);
    }, TICK_MS);
    return () => clearInterval(timer);
  }, [recording, onEnd]);
  const seconds = bars.at(-1)?.at ?? 0;
  return (
    <>
      <div aria-hidden className="flex h-6 min-w-0 flex-1 items-center justify-end gap-0.5 overflow-hidden">
        {bars.map(({ at, level }) => (
          <span
            key={at}
            className="min-h-0.5 w-0.5 shrink-0 rounded-full bg-accent"
            style={{ height: `${level * 100}%` }}
          />
        ))}
      </div>
      <span role="timer" className="tabular-nums">
        {clock(seconds)}
        {seconds > MAX_VOICE_SECONDS - WARNING_SECONDS && ` of ${clock(MAX_VOICE_SECONDS)}`}
      </span>
    </>
  );
}

export function VoiceBar({ voice: { state, finish, cancel } }: { voice: Voice }): ReactNode {
  if (state.step === 'idle') return null;
  return (
    <div className="mx-2 mb-1.5 flex items-center gap-2.5 rounded-xl bg-sunken py-1 pr-1 pl-3 text-muted text-sm">
      {state.step === 'recording' ? (
        <span className="size-2 shrink-0 animate-pulse rounded-full bg-danger" />
      ) : (
        <Spinner />
      )}
      <span role="status">{STEPS[state.step]}</span>
      {state.step === 'recording' && <Meter recording={state.recording} onEnd={finish} />}
      <IconButton
        icon={X}
        label="Cancel dictation"
        size="sm"
        className="ml-auto"
        onClick={() => {
          cancel();
          focusComposer();
        }}
      />
    </div>
  );
}

/** One button starts and finishes, and is never disabled, so that the keyboard's focus stays on it. */
export function VoiceButton({ voice: { state, start, finish, cancel } }: { voice: Voice }): ReactNode {
  const isRecording = state.step === 'recording';
  return (
    <IconButton
      icon={isRecording ? Check : Mic}
      label={isRecording ? 'Finish dictation' : 'Dictate'}
      variant={isRecording ? 'primary' : 'ghost'}
      aria-disabled={!isRecording && state.step !== 'idle'}
      className="aria-disabled:opacity-50"
      onClick={state.step === 'idle' ? start : finish}
      onKeyDown={(event) => {
        if (event.key !== 'Escape' || state.step === 'idle') return;
        event.preventDefault();
        event.stopPropagation();
        cancel();
      }}
    />
  );
}

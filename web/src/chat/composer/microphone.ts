/** An open microphone. It is released by whichever of `finish` and `discard` comes first. */
export interface Recording {
  seconds(): number;
  /** From 0 to 1. */
  level(): number;
  /** False once the device has gone. */
  isLive(): boolean;
  finish(): Promise<Blob>;
  discard(): void;
}

const REFUSALS: Record<string, string> = {
  NotAllowedError: "The microphone is blocked. Allow it for this site in the browser's settings, and try again.",
  NotFoundError: 'No microphone was found. Connect one, and try again.',
  NotReadableError: 'The microphone cannot be opened. Another program may be using it.',
};

/** Why this page cannot record at all, if it cannot. */
export function recordingProblem(): string | undefined {
  if (!isSecureContext) return 'Browsers allow the microphone only over HTTPS or on localhost. Open Quiver that way.';
  return navigator.mediaDevices && 'MediaRecorder' in window ? undefined : 'This browser cannot record sound.';
}

export async function record(): Promise<Recording> {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error: Error) => {
    throw new Error(REFUSALS[error.name] ?? `The microphone cannot be used: ${error.message}`);
  });
  const recorder = new MediaRecorder(stream, { audioBitsPerSecond: 64_000 });
  const recorded = new Promise<Blob>((resolve) =>
    recorder.addEventListener('dataavailable', ({ data }) => resolve(data)),
  );
  const audio = new AudioContext();
  const analyser = audio.createAnalyser();
  audio.createMediaStreamSource(stream).connect(analyser);
  const samples = new Float32Array(analyser.fftSize);
  recorder.start();
  const started = performance.now();

  function discard(): void {
    if (recorder.state !== 'inactive') recorder.stop();
    for (const track of stream.getTracks()) track.stop();
    audio.close().catch(() => undefined);
  }
  return {
    seconds: () => (performance.now() - started) / 1000,
    level() {
      analyser.getFloatTimeDomainData(samples);
      return Math.sqrt(Math.min(1, Math.max(...samples)));
    },
    isLive: () => recorder.state === 'recording',
    finish() {
      discard();
      return recorded;
    },
    discard,
  };
}

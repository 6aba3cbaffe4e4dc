/** Times are in seconds. */
export interface Segment {
  start: number;
  end: number;
  text: string;
}

/** Turns a WAV file of a few minutes at most into text. Without `language`, it finds that out. */
export type Recognizer = (wav: Buffer, language: string | undefined, signal: AbortSignal) => Promise<Segment[]>;

export const RECOGNIZE_TIMEOUT_MINUTES = 15;

export const HOW_TO_SET_UP = {
  terminal:
    'An admin can choose a transcriber in Settings, or run `quiver setup --transcription-model default` for Whisper on this machine, or `quiver setup --transcription-url URL` for a server.',
  app: 'An admin can choose a transcriber in Settings.',
};

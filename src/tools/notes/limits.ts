// The web app checks these before it sends anything, so this file imports nothing.
export const MAX_TITLE_CHARS = 1000;
export const MAX_NOTE_CHARS = 1_000_000;
export const MAX_NOTE_BYTES = 4_000_000;
export const MAX_LABELS = 100;
export const MAX_LABEL_CHARS = 200;

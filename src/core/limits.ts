// The web app checks these before it sends anything, so this file imports nothing.
export const MAX_ATTACHMENTS = 20;
export const MAX_ATTACHMENT_BYTES = 16_000_000;
/** Of all the attachments of one message in the web app. */
export const MAX_MESSAGE_BYTES = 32_000_000;
export const MAX_MESSAGE_CHARS = 200_000;
/** Of one recording for voice input. */
export const MAX_VOICE_SECONDS = 300;
export const MAX_VOICE_BYTES = 16_000_000;

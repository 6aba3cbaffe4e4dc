export const MAX_RECIPIENTS = 100;
export const MAX_RECIPIENT_CHARS = 10_000;
/** That of a document's title. */
export const MAX_SUBJECT_CHARS = 300;
export const MAX_BODY_CHARS = 200_000;
export const MAX_ATTACHMENTS = 20;
/** Of all of a mail's attachments together. */
export const MAX_ATTACHED_BYTES = 25_000_000;

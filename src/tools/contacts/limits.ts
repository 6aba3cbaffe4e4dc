export const MAX_FILE_BYTES = 100_000_000;
export const MAX_CARD_BYTES = 10_000_000;
export const MAX_FIELD_CHARS = 1000;
export const MAX_NOTE_CHARS = 100_000;
/** Of one kind, such as phone numbers, on one contact. */
export const MAX_VALUES = 100;

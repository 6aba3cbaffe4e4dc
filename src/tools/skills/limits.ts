// The web app checks these before it sends anything, so this file imports nothing.
export const MAX_NAME_CHARS = 64;
export const MAX_DESCRIPTION_CHARS = 1024;
export const MAX_SOURCE_CHARS = 200_000;
export const MAX_PATH_CHARS = 1000;
/** These two are for one skill. */
export const MAX_FILES = 500;
export const MAX_BYTES = 16_000_000;
export const MAX_SKILLS = 2000;

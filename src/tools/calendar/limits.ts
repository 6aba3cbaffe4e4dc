// The web app checks these before it sends anything, so this file imports nothing.
export const MAX_TITLE_CHARS = 2000;
export const MAX_DESCRIPTION_CHARS = 200_000;
export const MAX_RULE_CHARS = 1000;
export const MAX_ALARMS = 20;
/** A year. */
export const MAX_ALARM_MINUTES = 527_040;
export const MAX_CALENDARS = 500;
export const MAX_FILE_BYTES = 50_000_000;
/** Of one UID, with its exceptions and attachments. */
export const MAX_EVENT_CHARS = 10_000_000;
/** In one range: of one series, and of all. */
export const MAX_REPEATS = 20_000;
export const MAX_OCCURRENCES = 100_000;
/** A series with a higher COUNT ends here. */
export const MAX_COUNT = 100_000;
export const MAX_RULES = 10;
export const MAX_RANGE_YEARS = 200;

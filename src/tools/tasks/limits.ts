export const MAX_TASKS = 500;
export const MAX_NAME_CHARS = 200;
export const MAX_PROMPT_CHARS = 20_000;
/** As for `trigger_research`. */
export const MAX_TOPIC_CHARS = 1000;
export const MAX_SCHEDULE_CHARS = 200;
export const MAX_RECIPIENTS = 20;

/** Apart from the schemas, because the web app needs it and cannot load zod. */
export const WEBHOOK_EVENTS = [
  'run.finished',
  'run.failed',
  'question.asked',
  'question.answered',
  'task.finished',
  'task.failed',
  'task.paused',
] as const;

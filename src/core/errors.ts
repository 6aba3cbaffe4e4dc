/** A failure that Quiver expects. Its message names the cause and the next step, and is shown as it is. */
export class QuiverError extends Error {}

/** The command line or the configuration is wrong. */
export class UsageError extends QuiverError {}

/** What was named does not exist, or is another user's. */
export class NotFound extends QuiverError {}

/** The request is sound, but not as things stand now. */
export class Conflict extends QuiverError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

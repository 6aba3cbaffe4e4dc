/** The one way to the Bot API. Its addresses hold the token, so no error that leaves here holds an address. */
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { Api } from 'grammy';
import type { Config } from '../../config/load.ts';
import { BotToken } from '../../config/schema.ts';
import { messageOf, QuiverError } from '../../core/errors.ts';
import { byteSize, oneLine } from '../../core/text.ts';
import { readBody, send } from '../../host/http.ts';

const TIMEOUT_SECONDS = 120;
const MAX_ANSWER_BYTES = 16_000_000;

export interface Bot {
  /** The part of the token that is no secret, and that outlasts its renewal. */
  id: string;
  token: string;
  root: string;
}

export class BotError extends QuiverError {
  /** Telegram's code, or 0 where it did not answer. */
  readonly status: number;
  readonly retryAfterMs: number;

  constructor(message: string, status = 0, retryAfterMs = 0) {
    super(message);
    this.status = status;
    this.retryAfterMs = retryAfterMs;
  }

  /** Whether the same request would be refused again. */
  get isFinal(): boolean {
    return this.status === 400 || this.status === 403 || this.status === 413;
  }
}

export const MALFORMED_TOKEN =
  'The Telegram token is not one from @BotFather: digits, a colon, and about 35 more characters.';

export function botOf({ telegram: { token, base_url } }: Config): Bot | undefined {
  if (!token || !BotToken.safeParse(token).success) return undefined;
  return { id: token.slice(0, token.indexOf(':')), token, root: base_url.replace(/\/+$/, '') };
}

interface Outgoing {
  headers: Record<string, string>;
  body: string | Readable;
  /** grammY's time limit. */
  signal: Pick<AbortSignal, 'addEventListener'>;
}

/** Carries grammY's requests like all others of Quiver: through the operator's proxy, and following no redirect. */
async function carry(url: string, request: Outgoing, signal: AbortSignal): Promise<{ json(): unknown }> {
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  signal.throwIfAborted();
  request.signal.addEventListener('abort', abort);
  signal.addEventListener('abort', abort);
  try {
    const body = typeof request.body === 'string' ? request.body : await buffer(request.body);
    const response = await send(new URL(url), { method: 'POST', headers: request.headers, body, signal: stop.signal });
    const text = await readBody(response, MAX_ANSWER_BYTES);
    if (!text.startsWith('{'))
      throw new QuiverError(`the answer was HTTP ${response.statusCode}, and not the Bot API's`);
    return { json: () => JSON.parse(text) };
  } finally {
    signal.removeEventListener('abort', abort);
  }
}

const worded = ({ token }: Bot, text: string): string => oneLine(text.replaceAll(token, '…'), 300);

/** One attempt. Throws a `BotError`, or the reason of `signal`. */
export async function callBot<Result>(
  bot: Bot,
  signal: AbortSignal,
  use: (api: Api) => Promise<Result>,
): Promise<Result> {
  const { Api, GrammyError, HttpError } = await import('grammy');
  const fetch = (url: string, request: Outgoing): ReturnType<typeof carry> => carry(url, request, signal);
  try {
    return await use(new Api(bot.token, { apiRoot: bot.root, timeoutSeconds: TIMEOUT_SECONDS, fetch }));
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof GrammyError) {
      const { description, error_code, parameters } = error;
      throw new BotError(
        worded(bot, `Telegram said: ${description}`),
        error_code,
        (parameters.retry_after ?? 0) * 1000,
      );
    }
    const cause = messageOf(error instanceof HttpError ? error.error : error);
    throw new BotError(worded(bot, `Telegram cannot be reached: ${cause}`));
  }
}

export async function download(
  bot: Bot,
  file: { id: string; name: string; bytes: number },
  maxBytes: number,
  stopped: AbortSignal,
): Promise<Buffer> {
  const tooLarge = new QuiverError(`${file.name} is larger than ${byteSize(maxBytes)}, which is the limit.`);
  if (file.bytes > maxBytes) throw tooLarge;
  const { file_path } = await callBot(bot, stopped, (api) => api.getFile(file.id));
  const deadline = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    const url = new URL(`${bot.root}/file/bot${bot.token}/${file_path}`);
    const response = await send(url, { signal: AbortSignal.any([stopped, deadline]) });
    if (response.statusCode !== 200) throw new QuiverError(`HTTP ${response.resume().statusCode}`);
    for await (const chunk of response) {
      size += chunk.length;
      if (size > maxBytes) break;
      chunks.push(chunk);
    }
  } catch (error) {
    stopped.throwIfAborted();
    const cause = deadline.aborted ? 'it took too long' : messageOf(error);
    throw new QuiverError(worded(bot, `${file.name} could not be fetched from Telegram (${cause}). Send it again.`));
  }
  if (size > maxBytes) throw tooLarge;
  return Buffer.concat(chunks);
}

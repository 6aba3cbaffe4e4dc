/** The one path by which anything is sent to a chat. It splits, waits as long as it is told to, and allows no link preview. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Api } from 'grammy';
import { type Bot, BotError, callBot } from './bot.ts';
import { type Page, pagesOf } from './pages.ts';
import type { Span } from './spans.ts';

const RETRY_MS = [500, 2000, 5000];
const MIN_FLOOD_WAIT_MS = 1000;

export interface Line {
  bot: Bot;
  chatId: number;
  signal: AbortSignal;
  /** Fails at once where it would have to wait or try again. */
  hurried?: boolean;
}

export interface Button {
  text: string;
  /** At most 64 bytes. */
  callback_data: string;
}

/** A message as it stands in the chat. */
export interface Shown {
  id: number;
  html: string;
}

/** By bot and chat: until when Telegram has asked for quiet. */
const quietUntil = new Map<string, number>();

export async function onLine<Result>(line: Line, use: (api: Api) => Promise<Result>): Promise<Result> {
  const { bot, chatId, signal, hurried } = line;
  const key = `${bot.id} ${chatId}`;
  for (let failures = 0; ; ) {
    const wait = (quietUntil.get(key) ?? 0) - Date.now();
    if (wait > 0) {
      if (hurried) throw new BotError('Telegram has asked Quiver to wait.', 429, wait);
      await sleep(wait, undefined, { signal });
      continue;
    }
    try {
      return await callBot(bot, signal, use);
    } catch (error) {
      if (!(error instanceof BotError) || error.isFinal) throw error;
      if (error.status === 429) quietUntil.set(key, Date.now() + Math.max(error.retryAfterMs, MIN_FLOOD_WAIT_MS));
      else if (hurried || failures === RETRY_MS.length) throw error;
      else await sleep(RETRY_MS[failures++], undefined, { signal });
    }
  }
}

const isRefusal = (error: unknown, words: RegExp): boolean =>
  error instanceof BotError && error.status === 400 && words.test(error.message);

/** Sends a page, or puts it in the place of message `id`. Gives the id of the message that now holds it. */
async function put(line: Line, page: Page, id: number | undefined, buttons: Button[][]): Promise<number> {
  const write = (text: string, parse_mode?: 'HTML'): Promise<number> =>
    onLine(line, async (api) => {
      const reply_markup = buttons.length > 0 ? { inline_keyboard: buttons } : undefined;
      const options = { parse_mode, reply_markup, link_preview_options: { is_disabled: true } };
      if (id === undefined) return (await api.sendMessage(line.chatId, text, options)).message_id;
      await api.editMessageText(line.chatId, id, text, options);
      return id;
    });
  try {
    return await write(page.html, 'HTML').catch((error: unknown) => {
      if (!isRefusal(error, /parse entities/i)) throw error;
      return write(page.text);
    });
  } catch (error) {
    if (id !== undefined && isRefusal(error, /not modified/i)) return id;
    if (id !== undefined && isRefusal(error, /not found|can't be edited/i)) return put(line, page, undefined, buttons);
    throw error;
  }
}

/** Makes the messages in `shown` say `spans`, and keeps `shown` true also where it fails. The buttons go under the last. */
export async function show(line: Line, shown: Shown[], spans: Span[], buttons: Button[][] = []): Promise<void> {
  const pages = pagesOf(spans);
  for (const [index, page] of pages.entries()) {
    if (shown[index]?.html === page.html) continue;
    const id = await put(line, page, shown[index]?.id, index === pages.length - 1 ? buttons : []);
    shown[index] = { id, html: page.html };
  }
  for (const { id } of shown.slice(pages.length).reverse()) {
    await onLine(line, (api) => api.deleteMessage(line.chatId, id)).catch((error: unknown) => {
      if (!isRefusal(error, /delete/i)) throw error;
    });
    shown.pop();
  }
}

export async function say(line: Line, spans: Span[], buttons: Button[][] = []): Promise<Shown[]> {
  const shown: Shown[] = [];
  await show(line, shown, spans, buttons);
  return shown;
}

export async function sendFile(line: Line, { name, bytes }: { name: string; bytes: Uint8Array }): Promise<number> {
  const { InputFile } = await import('grammy');
  // grammY puts the name in a header as it is.
  const safeName = name.replace(/[\p{Cc}";\\]/gu, '_');
  return (await onLine(line, (api) => api.sendDocument(line.chatId, new InputFile(bytes, safeName)))).message_id;
}

/** For a nicety, which is worth neither a wait nor a failure. */
export const tryOnLine = (line: Line, use: (api: Api) => Promise<unknown>): Promise<unknown> =>
  onLine({ ...line, hurried: true }, use).catch(() => undefined);

export const removeButtons = (line: Line, id: number): Promise<unknown> =>
  tryOnLine(line, (api) => api.editMessageReplyMarkup(line.chatId, id, { reply_markup: { inline_keyboard: [] } }));

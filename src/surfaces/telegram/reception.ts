/** Decides whose each update is, stores it, and keeps every paired chat's queue and relays going. */
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { User as Account, Update } from 'grammy/types';
import { oneLine } from '../../core/text.ts';
import type { User } from '../../core/user.ts';
import type { Services } from '../server/services.ts';
import type { Bot } from './bot.ts';
import { pickedIn, press } from './buttons.ts';
import { changeChat, pairedChats, setChat } from './chats.ts';
import { HELP, stop } from './commands.ts';
import { type Desk, explain, logFailure, tell } from './desk.ts';
import { commandOf, incomingOf } from './incoming.ts';
import { codeIn, createRedeemer } from './pairing.ts';
import { takeNext } from './queue.ts';
import { relay } from './relay.ts';

/** Twice what Telegram hands over at a time. */
const MAX_SEEN = 200;
const MAX_WAITING = 100;
const AFTER_FAILURE_MS = 10_000;

export interface Reception {
  /** Once this resolves, Telegram may forget the update. It never waits for the network. */
  receive(update: Update): Promise<void>;
  /** Starts what the stored chats call for, and ends what belongs to a chat that is no longer paired. */
  tend(): Promise<void>;
  close(): Promise<void>;
}

export function openReception(services: Services, bot: Bot): Reception {
  const { store } = services;
  const redeem = createRedeemer(store);
  const tasks = new Map<string, { owner: string; stop: AbortController; done: Promise<unknown> }>();
  let isClosed = false;

  function start(user: User, chatId: number, name: string, work: (desk: Desk) => Promise<unknown>): void {
    const owner = `${user.id} ${chatId}`;
    const key = `${owner} ${name}`;
    if (isClosed || tasks.has(key)) return;
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    const desk = { services, user, line: { bot, chatId, signal: stop.signal } };
    const done = work(desk)
      .catch(async (error: unknown) => {
        logFailure(desk, error);
        await sleep(AFTER_FAILURE_MS, undefined, { signal: stop.signal }).catch(() => undefined);
      })
      .finally(() => tasks.delete(key));
    tasks.set(key, { owner, stop, done });
  }

  async function tend(): Promise<void> {
    const chats = await pairedChats(store, bot);
    const owners = new Set(chats.map(({ user, chat }) => `${user.id} ${chat.chatId}`));
    for (const { owner, stop } of tasks.values()) if (!owners.has(owner)) stop.abort();
    for (const { user, chat } of chats) {
      for (const sessionId of Object.keys(chat.watching))
        start(user, chat.chatId, `relay ${sessionId}`, (desk) => relay(desk, sessionId));
      if (chat.waiting.length === 0) continue;
      start(user, chat.chatId, 'queue', async (desk) => {
        while (await takeNext(desk)) await tend();
      });
    }
  }

  async function pair(update: number, from: Account, user: User, earlier: User | undefined): Promise<void> {
    const name = oneLine(from.username ? `@${from.username}` : from.first_name, 80);
    if (earlier) await setChat(store, earlier.id, undefined);
    const pairedAt = new Date().toISOString();
    await setChat(store, user.id, { botId: bot.id, chatId: from.id, name, pairedAt, seen: [update] });
    services.log.info({ user: user.name }, 'telegram paired');
    start(user, from.id, `update ${update}`, (desk) => tell(desk, `Paired with Quiver as ${user.name}.\n\n${HELP}`));
  }

  async function receive({ update_id: update, message, callback_query: query }: Update): Promise<void> {
    const [from, place] = [message?.from ?? query?.from, (message ?? query?.message)?.chat];
    if (!from || place?.type !== 'private' || place.id !== from.id) return;
    const paired = (await pairedChats(store, bot)).find(({ chat }) => chat.chatId === from.id);
    if (paired?.chat.seen.includes(update)) return;
    const incoming = message ? incomingOf(update, message) : query && pickedIn(update, query);
    const command = incoming && commandOf(incoming)?.name;
    const code = message && (!paired || command === 'start') && codeIn(message.text ?? '');
    const invited = code && (await redeem(from.id, code));
    if (invited) return pair(update, from, invited, paired?.user);
    if (!paired) return;

    const { user, chat } = paired;
    const atOnce = (work: (desk: Desk) => Promise<unknown>): void =>
      start(user, from.id, `update ${update}`, (desk) => work(desk).catch((error: unknown) => explain(desk, error)));
    const isFull = chat.waiting.length >= MAX_WAITING;
    const queue = tasks.get(`${user.id} ${from.id} queue`);
    if (command === 'stop') queue?.stop.abort();
    await changeChat(store, user.id, ({ seen, waiting }) => ({
      seen: [...seen, update].slice(-MAX_SEEN),
      waiting: command === 'stop' ? [] : [...waiting, ...(incoming && !isFull ? [incoming] : [])],
    }));
    if (command === 'stop') {
      atOnce(async (desk) => {
        await queue?.done;
        await stop(desk, chat.waiting.length);
      });
    } else if (incoming && isFull) {
      atOnce((desk) => tell(desk, `${MAX_WAITING} messages are waiting, which is the limit. Send that again later.`));
    } else if (query) {
      atOnce((desk) => press(desk, chat, query));
    }
    await tend();
  }

  return {
    receive,
    tend,
    async close() {
      isClosed = true;
      for (const { stop } of tasks.values()) stop.abort();
      await Promise.all([...tasks.values()].map(({ done }) => done));
    },
  };
}

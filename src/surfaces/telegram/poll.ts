import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors.ts';
import type { Services } from '../server/services.ts';
import { type Bot, BotError, callBot } from './bot.ts';
import { MENU } from './commands.ts';
import type { Health } from './poller-lease.ts';
import { openReception } from './reception.ts';

const POLL_SECONDS = 30;
const [FIRST_WAIT_MS, LONGEST_WAIT_MS] = [1000, 60_000];

export interface Polling {
  bot: Bot;
  health: Health;
  tend(): Promise<void>;
  stop(): Promise<void>;
}

function problemOf(error: unknown): string {
  const status = error instanceof BotError ? error.status : 0;
  if (status === 409)
    return 'Another program is taking the messages of this bot, by polling or a webhook. Stop it, or give Quiver a bot of its own.';
  if (status === 401 || status === 404) return 'Telegram does not know this token. Get a new one from @BotFather.';
  return messageOf(error);
}

/** Takes updates until it is stopped. No failure ends it: it waits longer each time, and says why in `health`. */
export function startPolling(services: Services, bot: Bot): Polling {
  const stopping = new AbortController();
  const { signal } = stopping;
  const health: Health = { username: null, problem: null };
  const reception = openReception(services, bot);
  let offset: number | undefined;

  async function poll(timeout: number): Promise<void> {
    if (!health.username) {
      health.username = (await callBot(bot, signal, (api) => api.getMe())).username;
      services.log.info({ bot: health.username }, 'telegram connected');
      await callBot(bot, signal, (api) => api.setMyCommands(MENU));
    }
    const updates = await callBot(bot, signal, (api) =>
      api.getUpdates({ offset, timeout, allowed_updates: ['message', 'callback_query'] }),
    );
    health.problem = null;
    // After a quiet week Telegram starts its ids anew, perhaps below the offset.
    if (updates.length === 0) offset = undefined;
    for (const update of updates) {
      await reception.receive(update);
      offset = update.update_id + 1;
    }
  }

  async function run(): Promise<void> {
    for (let wait = FIRST_WAIT_MS; !signal.aborted; ) {
      try {
        // A short poll shows at once that a problem is over, but only a long one that no rival is left.
        const isProbe = health.problem !== null;
        await poll(isProbe ? 0 : POLL_SECONDS);
        if (!isProbe) wait = FIRST_WAIT_MS;
      } catch (error) {
        if (signal.aborted) return;
        health.problem = services.redactor().all(problemOf(error));
        services.log.warn({ problem: health.problem }, 'telegram is not answering');
        const asked = error instanceof BotError ? error.retryAfterMs : 0;
        await sleep(Math.max(wait, asked), undefined, { signal }).catch(() => undefined);
        wait = Math.min(2 * wait, LONGEST_WAIT_MS);
      }
    }
  }

  const running = run();
  return {
    bot,
    health,
    tend: reception.tend,
    async stop() {
      stopping.abort();
      await running;
      await reception.close();
    },
  };
}

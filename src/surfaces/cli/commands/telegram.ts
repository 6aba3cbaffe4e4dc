import type { Config } from '../../../config/load.ts';
import { UsageError } from '../../../core/errors.ts';
import { startWork } from '../../server/work.ts';
import { type Bot, botOf, MALFORMED_TOKEN } from '../../telegram/bot.ts';
import { setChat } from '../../telegram/chats.ts';
import { telegramDuty } from '../../telegram/duty.ts';
import { issueCode, pairingLink } from '../../telegram/pairing.ts';
import { pollerStatus } from '../../telegram/poller-lease.ts';
import type { Options } from '../flags.ts';
import { runUntilStopped } from '../long-lived.ts';
import { note, print, warn } from '../terminal/screen.ts';
import { userNamed, withStore } from '../with-store.ts';

const NO_TOKEN =
  'No Telegram bot is set. Get a token from @BotFather, and put it in QUIVER_TELEGRAM_TOKEN or in Settings → Notifications.';

function requireBot(config: Config): Bot {
  const bot = botOf(config);
  if (!bot) throw new UsageError(config.telegram.token ? MALFORMED_TOKEN : NO_TOKEN);
  return bot;
}

export function serve(options: Options): Promise<void> {
  return runUntilStopped(options, async (services) => {
    const config = services.config();
    requireBot(config);
    for (const warning of config.warnings) services.log.warn(warning);
    const work = await startWork(services, { duties: [telegramDuty] });
    print('Quiver is answering on Telegram. `quiver telegram pair` pairs a chat.');
    return work;
  });
}

export function pair(options: Options): Promise<void> {
  return withStore(async (store, config) => {
    const user = await userNamed(store, options.user);
    const bot = botOf(config);
    const status = bot && (await pollerStatus(store, bot));
    const { code } = await issueCode(store, user.id);
    print(code);
    const link = status?.username ? `, or open ${pairingLink(status.username, code)}` : '';
    note(`Send this code to the bot within ten minutes${link}. The chat that does acts as ${user.name}.`);
    if (status?.problem) warn(status.problem);
    else if (status && !status.running) warn('The bot is not running. Start `quiver telegram` or `quiver serve`.');
  });
}

export function unpair(options: Options): Promise<void> {
  return withStore(async (store) => {
    const user = await userNamed(store, options.user);
    await setChat(store, user.id, undefined);
    print(`No chat is paired with ${user.name} now.`);
  });
}

import type { Command } from 'commander';
import { withModelFlags, withToolFlags } from '../flags.ts';
import { add, type Does } from './define.ts';

export function defineTelegram(program: Command, does: Does): void {
  const telegram = add(program, 'telegram', 'answer on Telegram, and pair chats');
  const commands = () => import('../commands/telegram.ts');
  const served = telegram
    .command('serve', { isDefault: true })
    .description('run the bot and the scheduler (the default)');
  does(withToolFlags(withModelFlags(served)), async (_, options) => (await commands()).serve(options));
  for (const [verb, description] of [
    ['pair', 'print a one-time code that pairs a chat'],
    ['unpair', 'stop serving the paired chat'],
  ] as const) {
    const command = add(telegram, verb, description).option('--user <name>', 'for this user, not the owner');
    does(command, async (_, options) => (await commands())[verb](options));
  }
}

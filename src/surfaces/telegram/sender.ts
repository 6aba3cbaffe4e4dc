import type { Sender } from '../delivery/sender.ts';
import { botOf } from './bot.ts';
import { chatOf } from './chats.ts';

export const telegramSender: Sender = {
  async address(services, user) {
    const bot = botOf(services.config());
    return bot && (await chatOf(services.store, user.id, bot))?.name;
  },
  send: async (...args) => (await import('./send-notice.ts')).sendNotice(...args),
};

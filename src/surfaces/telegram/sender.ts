import { Undeliverable } from '../delivery/failure.ts';
import type { Sender } from '../delivery/sender.ts';

export const telegramSender: Sender = {
  address: async () => undefined,
  async send() {
    throw new Undeliverable('No Telegram chat is paired.');
  },
};

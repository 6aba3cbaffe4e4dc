import type { Away } from './notices.ts';
import type { Sender } from './sender.ts';

const SENDERS: Record<Away, () => Promise<Sender>> = {
  telegram: async () => (await import('../telegram/sender.ts')).telegramSender,
  email: async () => (await import('./email.ts')).emailSender,
  ntfy: async () => (await import('./ntfy.ts')).ntfySender,
};

export const senderFor = (destination: Away): Promise<Sender> => SENDERS[destination]();

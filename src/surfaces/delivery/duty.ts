import type { Duty } from '../server/duty.ts';
import { noticeOutbox } from './notices.ts';
import { watchReminders } from './reminders.ts';
import { senderFor } from './senders.ts';
import { workOutbox } from './work-outbox.ts';

export const deliveryDuty: Duty = async (services) => {
  const sending = workOutbox(services, noticeOutbox, async ({ notice, destination }, { user, signal }) => {
    await (await senderFor(destination)).send(services, user, notice, signal);
    return undefined;
  });
  const reminding = watchReminders(services);
  return { stop: async () => void (await Promise.all([reminding.stop(), sending.stop()])) };
};

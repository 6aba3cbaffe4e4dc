import type { Duty } from '../server/duty.ts';
import { telegramSender } from '../telegram/sender.ts';
import { noticeOutbox } from './notices.ts';
import { workOutbox } from './work-outbox.ts';

export const deliveryDuty: Duty = async (services) =>
  workOutbox(services, noticeOutbox, async ({ notice }, { user, signal }) => {
    await telegramSender.send(services, user, notice, signal);
    return undefined;
  });

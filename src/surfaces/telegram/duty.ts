import type { Duty } from '../server/duty.ts';

export const telegramDuty: Duty = async () => ({ stop: async () => undefined });

import type { Duty } from '../server/duty.ts';

export const webhookDuty: Duty = async () => ({ stop: async () => undefined });

import type { Duty } from '../server/duty.ts';

export const schedulerDuty: Duty = async () => ({ stop: async () => undefined });

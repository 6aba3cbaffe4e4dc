import type { Duty } from '../server/duty.ts';

export const deliveryDuty: Duty = async () => ({ stop: async () => undefined });

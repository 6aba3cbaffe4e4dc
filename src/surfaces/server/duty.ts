import type { Services } from './services.ts';

/** What a long-lived process does besides answering requests. Several processes may have the same duty at once. */
export type Duty = (services: Services) => Promise<{ stop(): Promise<void> }>;

import { createHash } from 'node:crypto';
import * as z from 'zod';
import type { Item, ItemKind, Shelf, UserData } from '../../core/shelf.ts';

const Attempt = z.object({ at: z.string(), ok: z.boolean(), note: z.string() });

/** Something to be sent, and how that has gone. A stored format. */
export interface Parcel<Payload> {
  payload: Payload;
  status: 'waiting' | 'sent' | 'failed';
  /** While it waits: when it is next tried. During an attempt, when that attempt is taken to have died. */
  dueAt?: string;
  /** Attempts begun since it was added or last retried by hand. */
  tries: number;
  /** The latest attempts, oldest first. */
  attempts: z.infer<typeof Attempt>[];
}

/** What has to reach another server at least once. `workOutbox` sends it. */
export interface Outbox<Payload> {
  /** Its items are tagged with their status, and with the payload's tags. */
  kind: ItemKind<Parcel<Payload>>;
  /** The waits between attempts. After the last, the parcel has failed. */
  delaysMs: number[];
  /** How many sent parcels, and how many failed ones, a user keeps. */
  keep: number;
  /** Of this process's workers, which need not then wait for their next look. */
  wakers: Set<() => void>;
  shelf(data: UserData): Shelf<Parcel<Payload>>;
  /** Its id is `idOfKey(key)`. False where that is there already. */
  add(data: UserData, key: string, payload: Payload): Promise<boolean>;
  /** Starts a parcel's attempts afresh. False where there is no such parcel. */
  retry(data: UserData, id: string): Promise<boolean>;
}

/** Safe in a URL and a header, whatever the key. */
export const idOfKey = (key: string): string => createHash('sha256').update(key).digest('hex').slice(0, 32);

export function defineOutbox<Payload>({
  name,
  Payload,
  tags = () => [],
  delaysMs,
  keep,
}: Pick<Outbox<Payload>, 'delaysMs' | 'keep'> & {
  name: string;
  Payload: z.ZodType<Payload>;
  tags?(payload: Payload): string[];
}): Outbox<Payload> {
  const kind: ItemKind<Parcel<Payload>> = {
    name,
    State: z.object({
      payload: Payload,
      status: z.enum(['waiting', 'sent', 'failed']),
      dueAt: z.string().optional(),
      tries: z.number(),
      attempts: z.array(Attempt),
    }),
    title: () => name,
    text: () => '',
    tags: ({ status, payload }) => [status, ...tags(payload)],
    dueAt: ({ dueAt }) => dueAt,
  };
  const wakers = new Set<() => void>();
  async function queue(data: UserData, id: string, payload: Payload, was?: Item<Parcel<Payload>>): Promise<boolean> {
    const written = await data.shelf(kind).write(id, {
      revision: was?.revision,
      state: {
        payload,
        status: 'waiting',
        dueAt: new Date().toISOString(),
        tries: 0,
        attempts: was?.state.attempts ?? [],
      },
    });
    for (const wake of wakers) wake();
    return written;
  }
  return {
    ...{ kind, delaysMs, keep, wakers },
    shelf: (data) => data.shelf(kind),
    add: (data, key, payload) => queue(data, idOfKey(key), payload),
    async retry(data, id) {
      const was = await data.shelf(kind).get(id);
      if (was) await queue(data, id, was.state.payload, was);
      return was !== undefined;
    },
  };
}

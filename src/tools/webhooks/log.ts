import * as z from 'zod';
import type { Item, ItemKind, UserData } from '../../core/shelf.ts';

/** One event for one webhook. `body` is the very text that is signed and sent, at every attempt. */
export const Message = z.object({ webhook: z.string(), type: z.string(), body: z.string() });

const Delivery = z.object({
  payload: Message,
  status: z.enum(['waiting', 'sent', 'failed']),
  dueAt: z.string().optional(),
  attempts: z.array(z.object({ at: z.string(), ok: z.boolean(), note: z.string() })),
});
export type Delivery = z.infer<typeof Delivery>;

/** What may be read of the parcels of the webhooks' outbox, which alone writes them. */
export const DELIVERIES: ItemKind<Delivery> = {
  name: 'webhook delivery',
  State: Delivery,
  title: ({ payload }) => payload.type,
  text: () => '',
};

export const tagOf = (webhookId: string): string => `webhook:${webhookId}`;

/** The latest changed first. */
export const deliveriesOf = (data: UserData, webhookId: string, limit: number): Promise<Item<Delivery>[]> =>
  data.shelf(DELIVERIES).list({ tag: tagOf(webhookId), limit });

export async function forgetDeliveries(data: UserData, webhookId: string): Promise<void> {
  for (;;) {
    const some = await deliveriesOf(data, webhookId, 200);
    if (some.length === 0) return;
    for (const { id, revision } of some)
      await data.shelf(DELIVERIES).write(id, { revision, state: undefined, forGood: true });
  }
}

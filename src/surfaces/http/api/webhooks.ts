import * as z from 'zod';
import { WebhookChoices, WebhookEvent } from '../../../core/webhook.ts';
import type { Route, RouteTable } from './route.ts';

const ADMIN = { access: 'admin', family: 'admin' } satisfies Partial<Route>;

const Webhook = WebhookChoices.extend({
  id: z.string(),
  enabled: z.boolean(),
  problem: z.string().optional().describe('Why Quiver turned it off.'),
}).meta({ id: 'Webhook' });

const Delivery = z.object({
  id: z.string().describe('Its webhook-id header.'),
  type: z.string(),
  body: z.string(),
  createdAt: z.string(),
  status: z.enum(['waiting', 'sent', 'failed']),
  dueAt: z.string().optional(),
  attempts: z.array(z.object({ at: z.string(), ok: z.boolean(), note: z.string() })),
});

export const webhookRoutes = {
  'GET /api/webhooks': { summary: 'Your webhooks', ...ADMIN, response: z.array(Webhook) },
  'POST /api/webhooks': {
    summary: 'Add a webhook, for what happens from now on',
    ...ADMIN,
    cookieOnly: true,
    body: WebhookChoices.extend({
      events: WebhookChoices.shape.events.default(WebhookEvent.options),
      content: z.boolean().default(false),
    }),
    response: z.object({ id: z.string(), secret: z.string() }),
  },
  'PATCH /api/webhooks/{id}': {
    summary: 'Turn a webhook on or off',
    ...ADMIN,
    body: z.object({ enabled: z.boolean() }),
  },
  'DELETE /api/webhooks/{id}': { summary: 'Delete a webhook and its log', ...ADMIN },
  'POST /api/webhooks/{id}/secret': {
    summary: "Show a webhook's signing secret",
    ...ADMIN,
    cookieOnly: true,
    response: z.object({ secret: z.string() }),
  },
  'POST /api/webhooks/{id}/test': { summary: 'Send a webhook.test event', ...ADMIN },
  'GET /api/webhooks/{id}/deliveries': { summary: 'The latest 100 deliveries', ...ADMIN, response: z.array(Delivery) },
  'POST /api/webhooks/{id}/deliveries/{delivery}/retry': { summary: 'Send a delivery again, with its id', ...ADMIN },
} satisfies RouteTable;

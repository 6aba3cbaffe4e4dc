import * as z from 'zod';
import { WEBHOOK_EVENTS } from './webhook-events.ts';

export const WebhookEvent = z.enum(WEBHOOK_EVENTS);
export type WebhookEvent = z.infer<typeof WebhookEvent>;

export const MAX_URL_CHARS = 2000;

/** What a user chooses for a webhook. */
export const WebhookChoices = z.object({
  url: z.string().trim().max(MAX_URL_CHARS),
  events: z.array(WebhookEvent).min(1).max(50),
  /** Whether payloads carry titles, answers and questions, and not only ids and outcomes. */
  content: z.boolean(),
});
export type WebhookChoices = z.infer<typeof WebhookChoices>;

import * as z from 'zod';
import { NotFound, QuiverError } from '../../core/errors.ts';
import type { Item } from '../../core/shelf.ts';
import { defineTool, type ToolContext, type ToolResult } from '../../core/tool.ts';
import { MAX_URL_CHARS, type WebhookChoices, WebhookEvent } from '../../core/webhook.ts';
import { deliveriesOf } from './log.ts';
import { addWebhook, deleteWebhook, listWebhooks, setEnabled, type Webhook, webhookUrl } from './webhook.ts';

const LOG_LINES = 20;

const Input = z.object({
  action: z.enum(['list', 'add', 'delete', 'enable', 'disable', 'log']),
  id: z.string().max(100).optional(),
  url: z.string().max(MAX_URL_CHARS).optional(),
  events: z.array(WebhookEvent).max(50).optional().describe('Default: all'),
  content: z.boolean().optional().describe('Also send titles and answers'),
});
type Input = z.infer<typeof Input>;

function choicesIn({ url, events, content = false }: Input): WebhookChoices {
  if (!url) throw new QuiverError('add needs the "url" to send events to.');
  return { url: webhookUrl(url), events: events?.length ? events : WebhookEvent.options, content };
}

/** The path is left out, because it is often the receiver's secret. */
function lineOf({ id, state: { url, events, content, enabled, problem } }: Item<Webhook>): string {
  const state = enabled ? 'on' : `off${problem ? ` (${problem})` : ''}`;
  return `${id}: ${new URL(url).origin}/…, ${state}, for ${events.join(', ')}${content ? ', with content' : ''}`;
}

async function subjectOf({ action, id, url }: Input, { data }: ToolContext): Promise<Item<Webhook>> {
  const all = await listWebhooks(data);
  const wanted = id ? all.filter((it) => it.id === id) : all.filter((it) => !url || it.state.url === webhookUrl(url));
  if (wanted.length === 1 && wanted[0]) return wanted[0];
  if (all.length === 0) throw new NotFound('There are no webhooks.');
  throw new NotFound(`${action} needs the "id" of one of these:\n${all.map(lineOf).join('\n')}`);
}

async function add(input: Input, context: ToolContext): Promise<ToolResult> {
  const { webhook, secret } = await addWebhook(context, choicesIn(input));
  // Elsewhere a notice is gone in a moment, or may be read by another agent.
  const shown = context.outside.surface === 'terminal';
  if (shown) context.notify(`The webhook's signing secret: ${secret}`);
  const where = `The user finds its signing secret ${shown ? 'in the terminal, and ' : ''}under Settings → Notifications.`;
  const idle = context.outside.schedulerNotice()
    ? ' Nothing is sent until Quiver is kept running, as by `quiver service install`.'
    : '';
  return { text: `Added ${lineOf(webhook)}. ${where}${idle}`, data: { id: webhook.id } };
}

async function log({ id }: Item<Webhook>, { data }: ToolContext): Promise<ToolResult> {
  const lines = (await deliveriesOf(data, id, LOG_LINES)).map(({ createdAt, state: { payload, status, attempts } }) =>
    `${createdAt} ${payload.type}: ${status}. ${attempts.at(-1)?.note ?? ''}`.trim(),
  );
  return { text: lines.join('\n') || 'Nothing has been sent to it yet.' };
}

export const manageWebhooks = defineTool({
  name: 'manage_webhooks',
  description: 'List, add, delete, enable or disable webhooks that POST events to a URL, or show their delivery log.',
  input: Input,
  adminOnly: true,
  async effects(input, context) {
    const { action } = input;
    if (action === 'list' || action === 'log') return [];
    const { url, events, content } = action === 'add' ? choicesIn(input) : (await subjectOf(input, context)).state;
    const carried = content ? 'WITH the titles, answers and questions of all your chats' : 'with ids and outcomes only';
    return [{ kind: 'configure', what: `${action} the webhook to ${url}, for ${events.join(', ')}, ${carried}` }];
  },
  async run(input, context) {
    const [{ action }, { data }] = [input, context];
    if (action === 'list')
      return { text: (await listWebhooks(data)).map(lineOf).join('\n') || 'There are no webhooks.' };
    if (action === 'add') return add(input, context);
    const webhook = await subjectOf(input, context);
    if (action === 'log') return log(webhook, context);
    await (action === 'delete' ? deleteWebhook(data, webhook.id) : setEnabled(data, webhook.id, action === 'enable'));
    return { text: `The webhook ${webhook.id} is ${action}d.` };
  },
});

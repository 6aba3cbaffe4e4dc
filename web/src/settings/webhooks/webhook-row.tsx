import { type ReactNode, useState } from 'react';
import { WEBHOOK_EVENTS } from '../../../../src/core/webhook-events.ts';
import { api, type ResponseOf } from '../../api/client.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { Switch } from '../../ui/switch.tsx';
import { toastError } from '../../ui/toast.tsx';
import { ShownOnce } from '../shown-once.tsx';
import { Deliveries } from './deliveries.tsx';
import { refreshDeliveries, refreshWebhooks } from './queries.ts';

interface WebhookRowProps {
  webhook: ResponseOf<'GET /api/webhooks'>[number];
  /** While it is shown. */
  secret: string | undefined;
  onSecret(secret: string | undefined): void;
}

export function WebhookRow({ webhook, secret, onSecret }: WebhookRowProps): ReactNode {
  const { id, url, events, content, enabled, problem } = webhook;
  const [logShown, showLog] = useState(false);
  const params = { id };
  const turn = (enabled: boolean): Promise<void> =>
    api('PATCH /api/webhooks/{id}', { params, body: { enabled } }).then(refreshWebhooks);
  const toggleSecret = async (): Promise<void> =>
    onSecret(secret ? undefined : (await api('POST /api/webhooks/{id}/secret', { params })).secret);
  async function test(): Promise<void> {
    await api('POST /api/webhooks/{id}/test', { params });
    showLog(true);
    await refreshDeliveries(id);
  }
  async function remove(): Promise<void> {
    const description = 'Its secret and its log go with it, and what still waits is not sent.';
    if (!(await confirm({ title: 'Delete this webhook?', description, action: 'Delete', danger: true }))) return;
    await api('DELETE /api/webhooks/{id}', { params }).finally(refreshWebhooks);
  }
  return (
    <li className="wrap-anywhere flex flex-col gap-2.5 px-4 py-3 text-[0.8125rem] text-muted">
      <div className="flex items-start justify-between gap-3">
        <div className="min-w-0">
          <div className="flex flex-wrap items-center gap-x-2 font-medium text-ink text-sm">
            {url}
            {content && <Badge tone="warn">With content</Badge>}
          </div>
          <p className="mt-0.5">{events.length === WEBHOOK_EVENTS.length ? 'All events' : events.join(', ')}</p>
          {problem && <p className="text-danger">Turned off, because {problem}.</p>}
        </div>
        <Switch label={`Send to ${url}`} checked={enabled} onChange={(on) => turn(on).catch(toastError)} />
      </div>
      <div className="flex flex-wrap gap-1.5">
        <Button size="sm" disabled={!enabled} onClick={() => test().catch(toastError)}>
          Send a test
        </Button>
        <Button size="sm" aria-expanded={logShown} onClick={() => showLog(!logShown)}>
          Log
        </Button>
        <Button size="sm" aria-expanded={Boolean(secret)} onClick={() => toggleSecret().catch(toastError)}>
          Secret
        </Button>
        <Button size="sm" variant="ghost" className="ml-auto" onClick={() => remove().catch(toastError)}>
          Delete
        </Button>
      </div>
      {secret && (
        <div className="flex flex-col gap-1.5 text-ink">
          <ShownOnce secret={secret} copyLabel="Copy secret" />
          <p className="text-muted">The receiver checks signatures with it. Keep it as you would a password.</p>
        </div>
      )}
      {logShown && <Deliveries id={id} />}
    </li>
  );
}

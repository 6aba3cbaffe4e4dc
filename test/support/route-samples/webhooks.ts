import { receiver } from '../receiver.ts';

export default async (owner) => {
  const { url } = await receiver();
  const { id } = await owner.call('POST /api/webhooks', { url: `${url}/PRIVATE`, events: ['task.paused'] });
  return {
    ids: { webhooks: id },
    inputs: { 'POST /api/webhooks': { url }, 'PATCH /api/webhooks/{id}': { enabled: false } },
    reads: ['webhooks', `webhooks/${id}/deliveries`],
  };
};

import { addAccount } from '../account.ts';
import { startSmtp } from '../smtp.ts';

export default async (owner, machine) => {
  const account = await addAccount(machine, { smtp: (await startSmtp()).port, name: 'drafts' });
  const mail = { account: account.id, to: 'ana@example.com', subject: 'PRIVATE subject', body: 'PRIVATE text' };
  const { id, revision } = await owner.call('POST /api/drafts', mail);
  return {
    ids: { drafts: id },
    inputs: {
      'POST /api/drafts': { account: account.id },
      'PATCH /api/drafts/{id}': { fields: { subject: 'Taken' }, was: {} },
      'POST /api/drafts/{id}/attachments': new Uint8Array([1]),
      'POST /api/drafts/{id}/send': { revision },
    },
    reads: ['drafts', `drafts/${id}`],
  };
};

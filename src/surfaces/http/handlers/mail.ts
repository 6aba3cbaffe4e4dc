import { mailAccountsOf } from '../../../tools/email/imap/accounts.ts';
import type { mailRoutes } from '../api/mail.ts';
import type { Handlers } from '../handler.ts';

const page = () => import('../../../tools/email/page.ts');

/** RFC 8187 leaves fewer characters as they are than a URL does. */
const headerValue = (text: string): string =>
  encodeURIComponent(text).replace(/['()*]/g, (it) => `%${it.charCodeAt(0).toString(16)}`);

export const mailHandlers: Handlers<keyof typeof mailRoutes> = {
  'GET /api/mail/accounts': async ({ data }) =>
    (await mailAccountsOf({ data })).map(({ id, state: { name, address, problem } }) => ({
      id,
      name,
      address,
      problem,
    })),

  'GET /api/mail/folders': async ({ data, outside, query }) => (await page()).folders({ data, outside }, query.account),

  async 'GET /api/mail/messages'({ data, outside, query: { q, unread, ...rest } }) {
    const { findMail } = await import('../../../tools/email/find.ts');
    const found = await findMail(
      { data, outside },
      { ...rest, query: q?.trim() || undefined, unread: unread === 'true' },
    );
    return { ...found, more: rest.offset + rest.limit < found.total };
  },

  'GET /api/mail/messages/{id}': async ({ data, outside, params }) =>
    (await page()).message({ data, outside }, params.id),

  async 'GET /api/mail/messages/{id}/attachments/{index}'({ context, data, outside, params }) {
    const { name, content } = await (await page()).attachment({ data, outside }, params.id, params.index);
    return context.body(content, 200, {
      'content-type': 'application/octet-stream',
      'content-disposition': `attachment; filename*=UTF-8''${headerValue(name)}`,
    });
  },

  'POST /api/mail/changes': async ({ data, outside, body }) => (await page()).change({ data, outside }, body),
};

/** Mail needs a server, so test/mail-routes.test.ts tries another user with a real message. */
export default async (_owner) => ({
  ids: { mail: '1-abcdefg' },
  inputs: { 'POST /api/mail/changes': { ids: ['1-abcdefg'], action: 'delete' } },
  reads: ['mail/accounts'],
});

import { standInProvider } from '../stand-in-provider.ts';

export default async (owner) => {
  const { url: caldavUrl, client } = await standInProvider();
  const password = 'mail password';
  const { account } = await owner.call('POST /api/accounts', { address: 'PRIVATE', caldavUrl, password });
  return {
    ids: { accounts: account.id },
    inputs: {
      'POST /api/accounts': { address: 'kim', caldavUrl, password },
      'POST /api/accounts/oauth': { address: 'kim too', caldavUrl, oauth: client },
      'POST /api/accounts/oauth/finish': { code: 'a', state: 'b' },
      'PATCH /api/accounts/{id}': { revision: account.revision, name: 'Taken' },
      'PUT /api/accounts/{id}/password': { password },
      'POST /api/accounts/{id}/login': {},
    },
    reads: ['accounts'],
  };
};

export default async (owner) => {
  await owner.call('POST /api/notice-settings/test', { destination: 'app' });
  await owner.call('PATCH /api/notice-settings', { ntfy: { url: 'http://127.0.0.1:9/PRIVATE' } });
  const { notices } = await owner.call('GET /api/notices');
  return {
    ids: { notices: notices.at(-1).id },
    inputs: {
      'PATCH /api/notice-settings': { destination: 'app' },
      'POST /api/notice-settings/test': { destination: 'app' },
    },
    reads: ['notice-settings'],
  };
};

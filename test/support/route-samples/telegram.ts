import { botApi, TOKEN } from '../bot-api.ts';

export default async (owner) => {
  const bot = { token: TOKEN, baseUrl: (await botApi()).url };
  // The bot is every admin's to set, so its address is the stand-in's from the start.
  await owner.call('PUT /api/telegram/bot', bot);
  await owner.call('DELETE /api/telegram/bot');
  return { ids: {}, inputs: { 'PUT /api/telegram/bot': bot }, reads: ['telegram'] };
};

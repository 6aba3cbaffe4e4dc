import { botApi, TOKEN } from '../bot-api.ts';

export default async (_owner) => ({
  ids: {},
  inputs: { 'PUT /api/telegram/bot': { token: TOKEN, baseUrl: (await botApi()).url } },
  reads: ['telegram'],
});

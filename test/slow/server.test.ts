import { expect, test, vi } from 'vitest';
import { serve } from '../support/server.ts';
import { needEngine, steadyUser, TRIES } from './support/real-model.ts';

test('a built-in model that the owner picks is loaded, and answers two users at once', TRIES, async (context) => {
  const machine = steadyUser(context, {});
  const model = await needEngine(context, machine.data);
  const server = await serve(machine);
  const [owner, member] = [await server.owner(), await server.member('kim')];
  await owner.call('PUT /api/default-model', { model });
  const preparation = () => owner.call('GET /api/default-model/preparation');
  await vi.waitUntil(async () => (await preparation()).state !== 'working', { timeout: 300_000, interval: 250 });
  expect(await preparation()).toMatchObject({ state: 'ready' });
  expect(await member.call('GET /api/models')).toMatchObject({ default: model, models: [{ endpoint: 'built-in' }] });

  const ask = async (client, country) =>
    (await client.call('POST /api/runs', { text: `What is the capital of ${country}? One word.`, mode: 'chat' }))
      .answer;
  expect(await Promise.all([ask(owner, 'France'), ask(member, 'Italy')])).toEqual([
    expect.stringContaining('Paris'),
    expect.stringContaining('Rome'),
  ]);
  expect((await server.stop()).code).toBe(0);
});

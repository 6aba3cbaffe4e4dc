import { expect, test } from 'vitest';
import { scratch } from './support/quiver.ts';
import { startSearx } from './support/searx.ts';

test('searx gives ranked results', async (context) => {
  const searx = await startSearx(context, [
    { title: 'Current AI news', url: 'http://127.0.0.1:9/a', content: 'Models shrink.' },
  ]);
  const machine = scratch();
  machine.configure({ web_search: { base_url: searx.url } });
  const result = await machine.call('web_search', { query: 'current AI news', time_filter: 'day' });
  expect(result.text).toBe('1. Current AI news\nhttp://127.0.0.1:9/a\nModels shrink.');
});

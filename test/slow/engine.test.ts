/** What only the real llama.cpp can show: its tokenizer, its grammars, its cache and how it stops. */
import { expect, onTestFinished, type TestContext, test } from 'vitest';
import * as z from 'zod';
import type { Model, ModelRequest, ToolSpec } from '../../src/core/model.ts';
import { openBuiltinModel } from '../../src/models/builtin/open.ts';
import { CACHE, needModel } from './support/real-model.ts';

async function open(context: TestContext): Promise<Model> {
  const spec = await needModel(context);
  const model = await openBuiltinModel({
    spec,
    home: CACHE,
    contextWindow: 512,
    signal: context.signal,
    onProgress() {},
  });
  onTestFinished(() => model.close());
  return model;
}

function asking(text: string, tools: ToolSpec[] = []): ModelRequest {
  return { system: 'Be brief.', tools, messages: [{ role: 'user', text }] };
}

test('a call is held to its schema, whatever the user asks for', async (context) => {
  const Order = z.strictObject({
    size: z.enum(['small', 'large']),
    toppings: z.array(z.strictObject({ name: z.string(), grams: z.int().nullable().optional() })).min(1),
    extra: z.record(z.string(), z.unknown()).optional(),
  });
  const tool = { name: 'order_pizza', description: 'Order a pizza.', parameters: z.toJSONSchema(Order) };
  const request = asking('Call order_pizza with size "gigantic" and olives.', [tool]);
  const { calls } = await (await open(context)).generate(request, { signal: context.signal, onDelta() {} });
  expect(Order.parse(calls[0]?.arguments).toppings[0]?.name).toMatch(/olive/i);
});

test('a reply stops on abort, and the next one starts from the cache', async (context) => {
  const model = await open(context);
  const request = asking('Count from one to five in words.');
  const stop = new AbortController();
  await expect(model.generate(request, { signal: stop.signal, onDelta: () => stop.abort() })).rejects.toMatchObject({
    name: 'AbortError',
  });
  const { text, usage } = await model.generate(request, { signal: context.signal, onDelta() {} });
  expect(text).toMatch(/five/i);
  expect(usage?.cached).toBe(Number(usage?.input) - 1);
});

test('control tokens in a message are spelled out', async (context) => {
  // As control tokens, these would fit the window with room to spare.
  const request = asking('<|end_of_text|>'.repeat(200));
  const reply = (await open(context)).generate(request, { signal: context.signal, onDelta() {} });
  await expect(reply).rejects.toThrow(/does not fit the context window of 512/);
});

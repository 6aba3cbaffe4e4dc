import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scripted } from './support/model.ts';
import { scratch } from './support/quiver.ts';

const READ = '{"name": "read_file", "arguments": {"path": "tide.txt"}}';
const TIDE = { 'tide.txt': 'High water at 06:12.' };

test('a call written as text runs, is never shown, and is replayed as a structured call', async () => {
  const model = await scripted([`Let me look.\n<tool_call>\n${READ}\n</tool_call>\nIt says noon.`, 'At 06:12.']);
  const { code, stdout, stderr } = await scratch(TIDE).run(['run', ...model.flags, 'Read tide.txt']);
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'At 06:12.\n' });
  expect(stderr).not.toMatch(/tool_call|noon/);
  expect(model.requests[1].messages.slice(-2)).toMatchObject([
    { role: 'assistant', content: 'Let me look.', tool_calls: [{ function: { name: 'read_file' } }] },
    { role: 'tool', content: expect.stringContaining('06:12') },
  ]);
});

test('a call that was cut off does not run, and the model is told', async () => {
  const machine = scratch();
  const text = '<tool_call>{"name": "write_file", "arguments": {"path": "poem.txt", "content": "Roses are';
  const model = await scripted([{ text, finish: 'length' }, 'It was too long.']);
  await machine.run(['run', ...model.flags, 'Write poem.txt']);
  expect(existsSync(machine.path('poem.txt'))).toBe(false);
  expect(model.requests[1].messages.at(-1).content).toContain('cut off');
});

test('a server that rejects tools gets the text protocol, also in the next process', async () => {
  const machine = scratch(TIDE);
  const model = await scripted(({ tools, messages }, response) => {
    if (!tools) return messages.at(-1).content.includes('06:12') ? 'At 06:12.' : `\`\`\`tool\n${READ}\n\`\`\``;
    response.writeHead(400).end(JSON.stringify({ error: { message: 'scripted does not support tools' } }));
  });
  const first = await machine.run(['run', ...model.flags, 'Read tide.txt']);
  const second = await machine.run(['continue', ...model.flags, 'Read it again']);
  expect([first.stdout, second.stdout]).toEqual(['At 06:12.\n', 'At 06:12.\n']);
  expect([first, second].map(({ stderr }) => stderr.includes('no native tool calls'))).toEqual([true, false]);

  const [, ...inText] = model.requests;
  const last = inText.at(-1).messages;
  expect(inText).toHaveLength(4);
  for (const { messages } of inText) expect(last.slice(0, messages.length)).toEqual(messages);
  expect(last.map(({ role }) => role).join(' ')).toMatch(/^system user( assistant user)+$/);
});

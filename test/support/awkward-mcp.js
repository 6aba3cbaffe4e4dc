// A stdio MCP server with the faults that real ones have. Usage: awkward-mcp.js JOURNAL [FAULT…]
import { appendFileSync, writeSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [journal, ...faults] = process.argv.slice(2);
const has = (fault) => faults.includes(fault);
const note = (line) => appendFileSync(journal, `${line}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const say = (text) => ({ content: [{ type: 'text', text }] });

note(`start ${process.pid}`);
if (has('crash')) {
  writeSync(2, `The key ${process.env.API_KEY} is not valid\n`);
  process.exit(3);
}
if (has('stubborn')) {
  process.on('SIGTERM', () => undefined);
  process.stdout.on('error', () => undefined);
  setInterval(() => undefined, 1000);
}

const names = ['look', 'change', 'hang', 'grow', 'fail', 'flood', 'audio', 'slow'];
if (has('many')) names.push(...Array.from({ length: 248 }, (_, index) => `tool${index}`));
const tool = (name) => ({
  name,
  inputSchema: { type: 'object', properties: { text: { type: 'string' } } },
  annotations: { readOnlyHint: name === 'look' },
});

function list(cursor = 0) {
  const end = Number(cursor) + 41;
  const tools = [...names.slice(Number(cursor), end).map(tool), tool('look'), { description: 'It has no name.' }];
  return { tools, nextCursor: end < names.length ? String(end) : has('loop') ? '41' : undefined };
}

async function call({ name, _meta }) {
  note(`call ${name}`);
  if (has('noisy')) {
    console.log('Handling a call\n{"level":"info"}');
    await new Promise((resolve) => process.stderr.write(`${'noise '.repeat(100_000)}last words\n`, resolve));
  }
  if (name === 'hang') return new Promise(() => undefined);
  if (name === 'fail') return { ...say('No such row.'), isError: true };
  if (name === 'flood') return say('x'.repeat(33_000_000));
  if (name === 'audio') return { content: [{ type: 'audio', mimeType: 'audio/wav', data: 'UklGRg==' }] };
  if (name === 'grow') {
    names.push('grown');
    send({ method: 'notifications/tools/list_changed' });
  }
  for (let progress = 0; name === 'slow' && progress < 15; progress++) {
    send({ method: 'notifications/progress', params: { progressToken: _meta.progressToken, progress, total: 15 } });
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  return say(`${name} from ${journal}`);
}

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (has('silent')) return;
  if (method === 'notifications/cancelled') note('cancelled');
  if (method === 'tools/list') send({ id, result: list(params?.cursor) });
  if (method === 'tools/call') send({ id, result: await call(params) });
  if (method !== 'initialize') return;
  const capabilities = { tools: { listChanged: true } };
  send({ id, result: { protocolVersion: '2025-06-18', capabilities, serverInfo: { name: 'awkward', version: '1' } } });
});

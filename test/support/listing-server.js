// An MCP server on stdio that lists the tools under one key of a catalog file, and answers a call with what it was sent.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [file, server] = process.argv.slice(2);
const tools = JSON.parse(readFileSync(file, 'utf8'))[server];

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: server, version: '1' },
  }),
  'tools/list': () => ({ tools }),
  'tools/call': ({ name, arguments: input }) => ({
    content: [{ type: 'text', text: JSON.stringify({ server, name, input }) }],
  }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = METHODS[method]
    ? { result: METHODS[method](params) }
    : { error: { code: -32601, message: 'No such method' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}

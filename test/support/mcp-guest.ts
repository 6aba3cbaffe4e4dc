import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as ClientOne } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as StdioOne } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as HttpOne } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { onTestFinished } from 'vitest';
import { MAIN } from './quiver.ts';

export const says = (answer, reason = undefined) => ({
  action: 'accept',
  content: { answer, ...(reason && { reason }) },
});

/**
 * The official client of `version` 1 or 2, connected to `quiver mcp` on a `machine`, or to a server's `url`. With
 * `answers` it can ask its user, who gives those in turn; one may be a function.
 */
export async function connect(version, { machine, args = [], url, query = '', token, answers, name = 'editor' }) {
  const one = version === 1;
  const client = new (one ? ClientOne : Client)(
    { name, version: '1.0.0' },
    { capabilities: answers ? { elicitation: {} } : {}, versionNegotiation: { mode: 'auto' } },
  );
  const asked = [];
  if (answers) {
    client.setRequestHandler(one ? ElicitRequestSchema : 'elicitation/create', async ({ params }) => {
      asked.push(params.message);
      const answer = answers.shift();
      return typeof answer === 'function' ? answer() : answer;
    });
  }
  const transport = url
    ? new (one ? HttpOne : StreamableHTTPClientTransport)(new URL(`${url}/mcp${query}`), {
        requestInit: { headers: { authorization: `Bearer ${token}` } },
      })
    : new (one ? StdioOne : StdioClientTransport)({
        command: process.execPath,
        args: [MAIN, 'mcp', ...args],
        cwd: machine.workspace,
        env: machine.env,
      });
  await client.connect(transport);
  onTestFinished(() => client.close());
  return {
    ...{ client, transport, asked },
    names: async () => (await client.listTools()).tools.map((tool) => tool.name),
    async call(tool, input = {}, options = {}) {
      const result = await client.callTool({ name: tool, arguments: input }, ...(one ? [undefined] : []), options);
      return { ...result, text: result.content[0].text, data: result.structuredContent?.data };
    },
  };
}

/** A server's resources and prompts, for the model to list and read. */
import type { Client, ContentBlock, RequestOptions } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { isRecord } from '../../core/json.ts';
import { oneLine } from '../../core/text.ts';
import type { ToolResult } from '../../core/tool.ts';
import { listAll, PROMPTS, RESOURCES, TEMPLATES } from './listing.ts';
import { resultOf } from './result.ts';

const Input = z.object({ uri: z.string().optional(), name: z.string().optional(), arguments: z.unknown().optional() });

const line = (start: string, ...words: (string | undefined)[]): string =>
  `${start}: ${oneLine(words.filter(Boolean).join('. '), 200)}`;

export async function resources(client: Client, input: unknown, options: RequestOptions): Promise<ToolResult> {
  const { uri } = Input.parse(input);
  if (uri) {
    const { contents } = await client.readResource({ uri }, { ...options, cacheMode: 'bypass' });
    return resultOf({ content: contents.map((resource) => ({ type: 'resource', resource })) });
  }
  const [fixed, templates] = await Promise.all([
    listAll(client, RESOURCES, options),
    listAll(client, TEMPLATES, options).catch(() => []),
  ]);
  const lines = [
    ...templates.map(({ uriTemplate, name, description }) => line(uriTemplate, name, description)),
    ...fixed.map(({ uri, name, description }) => line(uri, name, description)),
  ];
  const hint = `To read one, call again with its uri${templates.length > 0 ? ', with any {part} filled in' : ''}.`;
  return { text: lines.length > 0 ? [hint, ...lines].join('\n') : 'There are no resources.' };
}

export async function prompts(client: Client, input: unknown, options: RequestOptions): Promise<ToolResult> {
  const { name, arguments: given } = Input.parse(input);
  if (name) {
    const values = Object.entries(isRecord(given) ? given : {}).map(([key, value]) => [
      key,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]);
    const { messages } = await client.getPrompt({ name, arguments: Object.fromEntries(values) }, options);
    return resultOf({
      content: messages.flatMap(({ role, content }): ContentBlock[] => [{ type: 'text', text: `${role}:` }, content]),
    });
  }
  const lines = (await listAll(client, PROMPTS, options)).map((prompt) => {
    const names = prompt.arguments.map(({ name, required }) => (required ? name : `${name}?`));
    return line(`${prompt.name}(${names.join(', ')})`, prompt.description);
  });
  const hint = 'To get one, call again with its name and arguments.';
  return { text: lines.length > 0 ? [hint, ...lines].join('\n') : 'There are no prompts.' };
}

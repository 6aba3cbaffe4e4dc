import * as z from 'zod';
import { defineFamily, defineTool, type Tool } from '../../core/tool.ts';
import examples from './examples.json' with { type: 'json' };

const configView = defineTool({
  name: 'config_view',
  description: "Show Quiver's own settings: model, endpoint, limits, tool filter.",
  input: z.object({}),
  effects: () => [],
  async run(_, context) {
    const settings = context.settings();
    return { text: JSON.stringify(settings, null, 1), data: settings };
  },
});

const listTools = defineTool({
  name: 'list_tools',
  description: 'List all of your tools, and those that are turned off with the reason.',
  input: z.object({}),
  effects: () => [],
  async run(_, { registry }) {
    const tools = registry.status();
    const groups = new Map<string, string[]>();
    for (const { name, family, permitted, reason } of tools.toSorted((a, b) => +b.permitted - +a.permitted)) {
      const label = permitted ? family : `Not permitted (${reason})`;
      groups.set(label, [...(groups.get(label) ?? []), name]);
    }
    return { text: [...groups].map(([label, names]) => `${label}: ${names.join(', ')}`).join('\n'), data: { tools } };
  },
});

export const adminTools: Tool[] = defineFamily(
  { name: 'admin', summary: "Quiver's settings" },
  [configView, listTools],
  examples,
);

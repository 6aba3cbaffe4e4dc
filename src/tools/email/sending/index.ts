import type { ToolDefinition } from '../../../core/tool.ts';

export const sendingTools: ToolDefinition<unknown>[] = [];

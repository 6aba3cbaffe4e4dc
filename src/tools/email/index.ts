import type { Tool } from '../../core/tool.ts';

export const emailTools: Tool[] = [];

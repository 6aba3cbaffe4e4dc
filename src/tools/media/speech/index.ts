import { defineFamily, type Tool } from '../../../core/tool.ts';
import { MEDIA } from '../family.ts';
import examples from './examples.json' with { type: 'json' };

export const speechTools: Tool[] = defineFamily(MEDIA, [], examples);

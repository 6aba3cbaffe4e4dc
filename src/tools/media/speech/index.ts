import { defineFamily, type Tool } from '../../../core/tool.ts';
import { MEDIA } from '../family.ts';
import examples from './examples.json' with { type: 'json' };
import { transcribeMedia } from './tool.ts';

export const speechTools: Tool[] = defineFamily(MEDIA, [transcribeMedia], examples);

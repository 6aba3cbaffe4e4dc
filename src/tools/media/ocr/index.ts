import { defineFamily, type Tool } from '../../../core/tool.ts';
import { MEDIA } from '../family.ts';
import examples from './examples.json' with { type: 'json' };
import { extractText } from './tool.ts';

export const ocrTools: Tool[] = defineFamily(MEDIA, [extractText], examples);

import type { Tool } from '../../core/tool.ts';
import { ocrTools } from './ocr/index.ts';
import { sightTools } from './sight/index.ts';
import { speechTools } from './speech/index.ts';

export const mediaTools: Tool[] = [...sightTools, ...ocrTools, ...speechTools];

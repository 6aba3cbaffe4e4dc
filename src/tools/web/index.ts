import type { Tool } from '../../core/tool.ts';
import { browserTools } from './browser/index.ts';
import { fetchTools } from './fetch/index.ts';
import { pdfTools } from './pdf/index.ts';
import { researchTools } from './research/index.ts';
import { searchTools } from './search/index.ts';
import { youtubeTools } from './youtube/index.ts';

export const webTools: Tool[] = [
  ...searchTools,
  ...fetchTools,
  ...browserTools,
  ...pdfTools,
  ...youtubeTools,
  ...researchTools,
];

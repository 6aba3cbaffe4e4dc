import type { Family } from '../../core/tool.ts';
import { reverseResearch } from './research/reverse.ts';

export const WEB: Family = {
  name: 'web',
  summary: 'web search, pages, a browser, PDFs, YouTube, research',
  guidance:
    'For current facts, search once, then fetch the best hit. Fetch a known URL directly, exactly as given. Never use the shell for the web. Cite pages as [title](URL).',
  reverse: reverseResearch,
};

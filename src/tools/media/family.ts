import type { Family } from '../../core/tool.ts';

export const MEDIA: Family = {
  name: 'media',
  summary: 'look at pictures and video, OCR, transcribe speech',
};

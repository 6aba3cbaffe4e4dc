import * as z from 'zod';
import { joined } from '../../../core/text.ts';
import { defineTool } from '../../../core/tool.ts';
import { extract } from '../../extract/extractor.ts';
import { findLanguage } from '../../extract/language.ts';
import { MAX_DOCUMENT_BYTES } from '../../extract/limits.ts';
import { isPdf, PagesInput } from '../../extract/pdf.ts';
import { pdfExcerpt } from '../../extract/pdf-excerpt.ts';
import { FILE_MARKS, readsPath } from '../../files/access.ts';
import { readWhole } from '../../files/content.ts';
import { locateFile } from '../../files/locate.ts';

const NAME = 'extract_text';
/** Tesseract's confidence, out of 100, below which many words are wrong. */
const SURE = 70;

const Reading = z.object({ text: z.string(), confidence: z.number(), frames: z.number() });

export const extractText = defineTool({
  name: NAME,
  description: 'Read the exact text in an image or scanned PDF (OCR).',
  input: z.object({
    path: z.string(),
    language: z.string().max(60).optional().describe('If not English: deu, fra…'),
    pages: PagesInput.meta({ unlisted: true }),
    offset: z.int().min(0).optional().meta({ unlisted: true }),
  }),
  coveredBy: ['read_file'],
  marks: FILE_MARKS,
  effects: readsPath,
  async run(input, context) {
    const found = await locateFile(input.path, context);
    const file = { name: found.name, bytes: await readWhole(found, context.signal, MAX_DOCUMENT_BYTES) };
    if (isPdf(file.bytes)) {
      const { text, pages, pageCount } = await pdfExcerpt(file, input, { ...context, tool: NAME });
      return { text, data: { path: file.name, pages, pageCount } };
    }
    const language = await findLanguage(input.language);
    const { text, confidence, frames } = await extract(file, { kind: 'image', language }, Reading, context.signal);
    return {
      text: joined(
        text || `No text was found in ${file.name}. To see what it shows, use inspect_media.`,
        text && confidence < SURE
          ? '[OCR is unsure of this. Set language if it is another, or use inspect_media.]'
          : '',
        frames > 1 ? `[Only the first of its ${frames} pages or frames was read.]` : '',
      ),
      data: { path: file.name, confidence },
      offer: confidence < SURE || !text ? ['inspect_media'] : undefined,
    };
  },
});

import * as z from 'zod';
import { QuiverError } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import { defineTool, type ToolContext, type ToolResult } from '../../../core/tool.ts';
import { linksIn } from '../../email/links.ts';
import { MAX_DOCUMENT_BYTES } from '../../extract/limits.ts';
import { isPdf, PagesInput } from '../../extract/pdf.ts';
import { pdfExcerpt } from '../../extract/pdf-excerpt.ts';
import { FILE_MARKS, reading } from '../../files/access.ts';
import { readWhole } from '../../files/content.ts';
import { locateFile } from '../../files/locate.ts';
import { download, fetchEffect, webAddress } from '../fetch/download.ts';

const NAME = 'pdf_extract';
const MAX_DOWNLOAD_BYTES = 50_000_000;
const DOWNLOAD_MS = 90_000;

const Input = z.object({
  url: z.string().optional(),
  path: z.string().optional(),
  query: z.string().max(1000).optional().describe('Words to find'),
  pages: PagesInput,
  offset: z.int().min(0).optional().meta({ unlisted: true }),
  language: z.string().max(60).optional().meta({ unlisted: true }),
});
type Input = z.infer<typeof Input>;

/** Small models put either in the other's place, or the same in both. */
function sourceOf({ url, path }: Input): { url: string } | { path: string } {
  const given = url || path;
  if (!given || (url && path && url !== path)) throw new QuiverError('Give either url or path.');
  const isUrl = /^https?:\/\//i.test(given) || (!path && !/^(\/(?!\/)|[.~]|[^/]*\.pdf$)/i.test(given));
  return isUrl ? { url: given } : { path: given };
}

async function fromFile(path: string, input: Input, context: ToolContext): Promise<ToolResult> {
  const file = await locateFile(path, context);
  const bytes = await readWhole(file, context.signal, MAX_DOCUMENT_BYTES);
  if (!isPdf(bytes)) throw new QuiverError(`${file.name} is not a PDF. Use read_file, or extract_text for a picture.`);
  const { text, pages, pageCount } = await pdfExcerpt({ name: file.name, bytes }, input, { ...context, tool: NAME });
  return { text, data: { path: file.name, pages, pageCount } };
}

async function fromWeb(address: string, input: Input, context: ToolContext): Promise<ToolResult> {
  const { url, type, body } = await download(address, context, {
    maxBytes: MAX_DOWNLOAD_BYTES,
    timeoutMs: DOWNLOAD_MS,
    headers: { accept: 'application/pdf,*/*;q=0.8' },
  });
  const name = oneLine(url, 200);
  if (!isPdf(body)) {
    throw new QuiverError(
      `${name} is not a PDF (${type || 'no type'}). Read it with web_fetch, and look for a link to the PDF.`,
    );
  }
  const linkedPage = /^#page=(\d+)/.exec(new URL(webAddress(address)).hash)?.[1];
  const request = { ...input, pages: input.pages || (linkedPage && !input.query ? `${linkedPage}-` : undefined) };
  const { text, content, title, pages, pageCount } = await pdfExcerpt({ name, bytes: body }, request, {
    ...context,
    tool: NAME,
  });
  return {
    text,
    data: { url, pages, pageCount },
    marks: ['outside'],
    links: linksIn(content, text),
    sources: [{ url, title: title || name, read: true }],
  };
}

export const pdfExtract = defineTool({
  name: NAME,
  description: 'Find passages and tables in a PDF, by url or path, with page numbers.',
  input: Input,
  readsFilesAs: 'read_file',
  marks: FILE_MARKS,
  effects(input, context) {
    const source = sourceOf(input);
    return 'url' in source ? [fetchEffect(source.url)] : reading([source.path], context);
  },
  run(input, context) {
    const source = sourceOf(input);
    if ('path' in source) return fromFile(source.path, input, context);
    return fromWeb(source.url, input, context).catch((error: unknown) => {
      if (!(error instanceof QuiverError)) throw error;
      // Thrown, it would carry the tool's marks, and count as private data.
      return { ok: false, text: error.message, marks: ['outside'] };
    });
  },
});

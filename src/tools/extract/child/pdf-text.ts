import { getDocumentProxy } from 'unpdf';
import * as z from 'zod';
import { once } from '../../../core/once.ts';
import { count, joined, oneLine } from '../../../core/text.ts';
import { MAX_PDF_PAGES } from '../limits.ts';
import type { Pdf, PdfPage } from '../pdf.ts';
import { layOut } from './layout.ts';
import type { Run } from './layout-rows.ts';
import { unreadablePdf } from './pdf-error.ts';

/** A scan may carry a little real text, such as a stamp or a page number. */
const STAMP_CHARS = 100;

const Field = z.object({ fieldName: z.string(), fieldValue: z.union([z.string().min(1), z.array(z.string()).min(1)]) });
const Info = z.object({ Title: z.string() });

type Page = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>['getPage']>>;

async function textOf(page: Page): Promise<string> {
  const { items } = await page.getTextContent();
  const pieces = items.flatMap((item): Run[] => {
    if (!('str' in item) || item.str.trim() === '') return [];
    // Measured along the direction of writing, so that a turned page reads like any other.
    const [a, b, , , x, y] = item.transform;
    const scale = Math.hypot(a, b) || 1;
    const left = (x * a + y * b) / scale;
    // Word's bullets are characters of a symbol font, which mean nothing outside it.
    const text = item.str.replace(/^[\uF000-\uF0FF]$/, '•');
    return [{ text, left, right: left + item.width, y: (x * b - y * a) / scale, size: item.height || scale }];
  });
  const fields = (await page.getAnnotations()).flatMap((annotation) => Field.safeParse(annotation).data ?? []);
  const filled = new Set(fields.map(({ fieldName, fieldValue }) => `${fieldName}: ${fieldValue}`));
  return joined(layOut(pieces), [...filled].join('\n'));
}

export async function pdfPages(bytes: Uint8Array): Promise<Pdf> {
  // The library takes over the memory that it is given.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }).catch(unreadablePdf);
  if (pdf.numPages > MAX_PDF_PAGES)
    throw new Error(`It has ${count(pdf.numPages)} pages, and the limit is ${count(MAX_PDF_PAGES)}.`);
  const drawing = once(async () => (await import('./pdf-picture.ts')).openPdf(bytes));
  const pages: PdfPage[] = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number).catch(unreadablePdf);
    const text = await textOf(page).catch(unreadablePdf);
    page.cleanup();
    const drawn = text.length < STAMP_CHARS ? [...(await drawing()).getPage(number - 1).objects()] : [];
    const isScan = drawn.some(({ type }) => text === '' || type === 'image' || type === 'form');
    pages.push({ number, text, scan: isScan ? 'unread' : undefined });
  }
  const title = Info.safeParse((await pdf.getMetadata()).info).data?.Title ?? '';
  return { title: oneLine(title, 200), pageCount: pdf.numPages, pages };
}

import { type PDFiumDocument, PDFiumLibrary, type PDFiumPageRender } from '@hyzyla/pdfium';
import { plural } from '../../../core/text.ts';
import { unreadablePdf } from './pdf-error.ts';

export async function openPdf(bytes: Uint8Array): Promise<PDFiumDocument> {
  return (await PDFiumLibrary.init()).loadDocument(bytes).catch(unreadablePdf);
}

/** The longer side has `side` pixels, whatever size the page claims. A colour pixel has four bytes, red first. */
export function drawPage(
  pdf: PDFiumDocument,
  number: number,
  side: number,
  colorSpace: 'BGRA' | 'Gray',
): Promise<PDFiumPageRender> {
  const pageCount = pdf.getPageCount();
  if (!(number >= 1 && number <= pageCount))
    throw new Error(`There is no page ${number}: it has ${plural(pageCount, 'page')}.`);
  const page = pdf.getPage(number - 1);
  const { originalWidth, originalHeight } = page.getOriginalSize();
  const scaled = (length: number): number =>
    Math.max(1, Math.round((length * side) / Math.max(originalWidth, originalHeight)));
  const size = { width: scaled(originalWidth), height: scaled(originalHeight), scale: 1 };
  return page.render({ ...size, colorSpace, render: 'bitmap', renderFormFields: true });
}

export async function pagePng(
  bytes: Uint8Array,
  number: number,
  side: number,
): Promise<{ png: Uint8Array; pageCount: number }> {
  const pdf = await openPdf(bytes);
  const { width, height, data } = await drawPage(pdf, number, side, 'BGRA');
  const { default: sharp } = await import('sharp');
  const png = await sharp(data, { raw: { width, height, channels: 4 } })
    .removeAlpha()
    .png()
    .toBuffer();
  return { png, pageCount: pdf.getPageCount() };
}

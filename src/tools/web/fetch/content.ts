import { QuiverError } from '../../../core/errors.ts';
import { byteSize, oneLine } from '../../../core/text.ts';
import { isPdf, pageHeading, pdfText, readPdf } from '../../extract/pdf.ts';
import type { Download } from './download.ts';
import { feedText, isFeed, readFeed } from './feed.ts';
import { readHtml } from './html.ts';

export interface Page {
  /** After redirects. */
  url: string;
  title: string;
  text: string;
  /** All the text of a web page, plain, where `text` is only its main content. */
  whole?: string;
  /** The same text by page, for a PDF. */
  pages?: { heading: string; text: string }[];
  /** What the model should know about how it was read. */
  note?: string;
}

const HTML_START = /^\s*<(?:!doctype html|html|head|body)\b/i;
/** The standard looks for a `meta` in the first 1,024 bytes, but browsers honour a later one, and pages rely on it. */
const META_BYTES = 16_384;
const BOM_BYTES = 3;

async function decode({ body, type, charset }: Download): Promise<string> {
  const { decodeBuffer } = await import('encoding-sniffer');
  const maxBytes = /^$|html|xml/.test(type) ? META_BYTES : BOM_BYTES;
  return decodeBuffer(body, { transportLayerEncodingLabel: charset, defaultEncoding: 'utf-8', maxBytes });
}

function notText({ url, type, body }: Download): QuiverError {
  const what = `${type || 'binary data'}, ${byteSize(body.length)}`;
  return new QuiverError(`${oneLine(url, 200)} is not text (${what}). Pages, text, JSON, feeds and PDFs can be read.`);
}

async function contentOf(answer: Download, signal: AbortSignal): Promise<Omit<Page, 'url'>> {
  const { url, type, body } = answer;
  if (body.length === 0) return { title: '', text: '' };
  if (isPdf(body)) {
    const pdf = await readPdf(oneLine(url, 200), body, signal);
    const pages = pdf.pages.map((page) => ({ heading: pageHeading(page), text: page.text }));
    return { title: pdf.title, text: pdfText(pdf), pages };
  }
  if (/^(?:image|audio|video|font)\/(?!svg)/.test(type)) throw notText(answer);
  const text = await decode(answer);
  if (/html/.test(type) || (type === '' && HTML_START.test(text))) return readHtml(text, url, signal);
  if (text.includes('\0')) throw notText(answer);
  if (/^$|xml/.test(type) && isFeed(text)) {
    const feed = await readFeed(text, url, signal);
    if (feed.entries.length > 0) return { title: feed.title, text: feedText(feed) };
  }
  // JSON stays as it came: parsing would round its long numbers.
  return { title: '', text };
}

/** What was downloaded, as text for the model. */
export async function pageOf(answer: Download, signal: AbortSignal): Promise<Page> {
  const content = await contentOf(answer, signal);
  return { ...content, url: answer.url, title: oneLine(content.title, 200) };
}

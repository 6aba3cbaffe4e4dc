import { count } from '../../../core/text.ts';
import type { Language } from '../language.ts';
import { MAX_TEXT_CHARS } from '../limits.ts';

export type Task =
  | { kind: 'pdf' }
  | { kind: 'office' }
  | { kind: 'picture'; page: number; side: number }
  | { kind: 'scans'; numbers: number[]; language: Language }
  | { kind: 'image'; language: Language };

function bounded(chars: number): void {
  if (chars > MAX_TEXT_CHARS) throw new Error(`It has more than ${count(MAX_TEXT_CHARS)} characters of text.`);
}

/** The entry of the process that `extract` starts. The message of an error is shown after the file's name. */
export async function perform(task: Task, bytes: Uint8Array): Promise<unknown> {
  switch (task.kind) {
    case 'pdf': {
      const pdf = await (await import('./pdf-text.ts')).pdfPages(bytes);
      bounded(pdf.pages.reduce((sum, { text }) => sum + text.length, 0));
      return pdf;
    }
    case 'office': {
      const text = (await import('./office.ts')).officeText(bytes);
      bounded(text.length);
      return text;
    }
    case 'picture':
      return (await import('./pdf-picture.ts')).pagePng(bytes, task.page, task.side);
    case 'scans':
      return (await import('./ocr.ts')).readScans(bytes, task.numbers, task.language);
    case 'image':
      return (await import('./ocr.ts')).readImage(bytes, task.language);
  }
}

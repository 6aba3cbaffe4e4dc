import { readdirSync } from 'node:fs';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { pdfPageImage } from '../src/tools/extract/pdf.ts';
import { pdfExcerpt } from '../src/tools/extract/pdf-excerpt.ts';
import { openPage } from './support/browser.ts';
import { scratch } from './support/quiver.ts';
import { site as startSite } from './support/site.ts';

const { signal } = new AbortController();
const PROSE =
  'The committee reviewed the effects of irrigation on each region and found that drainage matters more than expected. ';
const TABLE = `<p>Table 7: Yield by region</p><table cellpadding=6><tr><th>Region<th>Notes<th>Debit<th>Credit
  <tr><td>North<td width=90>dry year with late frost in May<td align=right>1,204.50<td>
  <tr><td>South East<td>wet<td><td align=right>7<tr><td>Skye<td>10<sup>3</sup> ha<td align=right>3<td align=right>99.1</table>`;

async function print(page, sheets) {
  await page.setContent(
    `<title>Soil report</title>${sheets.map((it) => `<div style="break-after:page">${it}</div>`).join('')}`,
  );
  return page.pdf();
}

test('a table on page 40 is found with its page number, in a file and on the web', async (context) => {
  const sheets = Array.from({ length: 45 }, (_, at) => `<h2>Chapter ${at + 1}</h2><p>${PROSE.repeat(3)}</p>`);
  sheets[39] += `${TABLE}<p>See https://example.org/data for more.</p>`;
  sheets[1] = `<div style="columns:2;text-align:justify"><p>${PROSE.repeat(12)}</p></div>`;
  const bytes = await print(await openPage(context), sheets);
  const site = await startSite({
    '/report': { body: Buffer.concat([Buffer.from('\r\n'), bytes]), type: 'application/octet-stream' },
    '/page.pdf': '<p>Sign in</p>',
  });
  const machine = scratch({ 'report.pdf': bytes });
  const url = `${site.url}/report`;
  const query = 'yield table by region';

  const local = await machine.call('pdf_extract', { path: 'report.pdf', query });
  expect(local).toMatchObject({ data: { pages: [40], pageCount: 45 }, marks: ['outside', 'private'] });
  expect(local.text).toMatch(/^Soil report \(PDF, 45 pages\)\n\n\[Page 40\]/);
  expect(local.text).toContain(`Table 7: Yield by region

| Region | Notes | Debit | Credit |
| --- | --- | --- | --- |
| North | dry year with late frost in May | 1,204.50 |  |
| South East | wet |  | 7 |
| Skye | 10^3 ha | 3 | 99.1 |`);

  expect((await machine.call('pdf_extract', { url, query })).ok).toBe(false);
  expect(site.requests).toEqual([]);
  const allowed = scratch();
  allowed.configure({ network: { allow_hosts: [site.host] } });
  const fetched = (args) => allowed.call('pdf_extract', args);
  expect(await fetched({ url, query })).toMatchObject({
    text: local.text,
    marks: ['outside'],
    links: ['https://example.org/data'],
    sources: [{ url, title: 'Soil report', read: true }],
  });
  expect((await fetched({ url, query: 'https://unseen.invalid/zebra' })).links).not.toContain(
    'https://unseen.invalid/zebra',
  );
  expect((await fetched({ url: `${site.url}/page.pdf` })).text).toContain('is not a PDF');

  expect(await fetched({ url: `${site.url}/gone` })).toMatchObject({ ok: false, marks: ['outside'] });

  const text = async (args) => (await machine.call('pdf_extract', { path: 'report.pdf', ...args })).text;
  expect((await text({ pages: 2 })).replace(/\s+/g, ' ')).toContain(PROSE.repeat(12).trim());
  expect(await text({ pages: '46' })).toBe('There is no page 46: the PDF has 45 pages.');
  expect(await text({ pages: '5-2' })).toContain('Give pages as');
  expect(await text({ query: 'zebra' })).toContain('Nothing matches');
  expect((await machine.call('head_tail', { path: 'report.pdf' })).text).toMatch(/^\[Page 1\].*Chapter 45/s);

  // Following each "For more" in a small window gives every word once.
  let read = '';
  for (let request = { pages: '1-3,7' }; request; ) {
    const { text } = await pdfExcerpt({ name: 'r', bytes }, request, { tool: 't', maxChars: 1200, signal });
    expect(text.length).toBeLessThanOrEqual(1200);
    const [, pages, offset = 0] = /with pages="(.*)"(?:, offset=(\d+))?/.exec(text) ?? [];
    request = pages && { pages, offset: Number(offset) };
    read += text;
  }
  expect(read.match(/committee/g)).toHaveLength(3 + 12 + 3 + 3);

  const { png } = await pdfPageImage('r', bytes, 40, signal, 792);
  expect(await sharp(png).metadata()).toMatchObject({ format: 'png', width: 612, height: 792 });
});

test('pdf_extract opens no file where read_file is off', async () => {
  const machine = scratch({ 'a.pdf': '%PDF-1.4 torn' });
  expect((await machine.call('pdf_extract', { path: 'a.pdf' })).text).toContain('a.pdf cannot be read. It is damaged');
  for (const flags of [
    ['--no-tool', 'read_file'],
    ['--tool', 'family:web'],
  ]) {
    const { stdout, stderr } = await machine.run(['tools', 'call', ...flags, 'pdf_extract', '{"url":"./a.pdf"}']);
    expect(stdout + stderr).toContain('reads a file only where read_file may');
  }
});

test('OCR reads a dark screenshot with small text, and a scanned page', async (context) => {
  const page = await openPage(context, { viewport: { width: 520, height: 130 } });
  const error = 'Invoice INV-20931 could not be sent to anna@example.org';
  await page.setContent(`<body style="margin:0;background:#1e1e1e;color:#aaa;font:12px sans-serif">
    <div style="background:#fc6;color:#000;padding:10px">Billing settings</div><p style="margin:20px">${error}</p>`);
  const shot = await page.screenshot();
  await page.setContent('<h2 style="font-family:sans-serif">The deposit is 1,450 euros</h2>');
  const letter = `<img src="data:image/png;base64,${(await page.screenshot()).toString('base64')}">`;
  const machine = scratch({ 'shot.png': shot, 'scan.pdf': await print(page, [PROSE, letter]) });

  const { text } = await machine.call('extract_text', { path: 'shot.png' });
  expect(text).toContain('Billing settings');
  expect(text).toContain(error);
  expect((await machine.call('pdf_extract', { path: 'scan.pdf', query: 'deposit' })).text).toContain(
    '[Page 2, read by OCR]\n\nThe deposit is 1,450 euros',
  );
  expect(readdirSync(machine.workspace)).toEqual(['scan.pdf', 'shot.png']);
});

test('OCR refuses a huge picture, a file of another kind and a language that is not there', async () => {
  const huge = await sharp({ create: { width: 8, height: 8, channels: 3, background: 'white' } })
    .jpeg()
    .toBuffer();
  huge.writeUInt32BE(60_000 * 2 ** 16 + 60_000, huge.indexOf(Buffer.from([0xff, 0xc0])) + 5);
  const machine = scratch({
    'huge.jpg': huge,
    'a.svg': '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
  });
  const text = async (args) => (await machine.call('extract_text', args)).text;
  expect(await text({ path: 'huge.jpg' })).toContain('60,000 × 60,000 pixels');
  expect(await text({ path: 'a.svg' })).toMatch(/is not a .*PNG/);
  expect(await text({ path: 'huge.jpg', language: '../klingon' })).toMatch(/no language.*Installed: eng/);
});

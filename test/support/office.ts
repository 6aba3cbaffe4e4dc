import { strToU8, zipSync } from 'fflate';

const relations = (targets) =>
  `<Relationships>${Object.entries(targets)
    .map(([id, type]) => `<Relationship Id="${id}" Type="http://example.org/${type}" Target="${id}.xml"/>`)
    .join('')}</Relationships>`;

/** An Office file whose main part is `main`. `parts` maps an id to `[type, xml]`. */
function office(main, parts) {
  const entries = Object.entries(parts);
  const files = {
    '_rels/.rels': relations({ 'x/main': 'officeDocument' }),
    'x/main.xml': main,
    'x/_rels/main.xml.rels': relations(Object.fromEntries(entries.map(([id, [type]]) => [id, type]))),
    ...Object.fromEntries(entries.map(([id, [, xml]]) => [`x/${id}.xml`, xml])),
  };
  return Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([path, xml]) => [path, strToU8(xml)]))));
}

export const run = (text) => `<w:r><w:t>${text}</w:t></w:r>`;
export const paragraph = (text, settings = '') => `<w:p><w:pPr>${settings}</w:pPr>${run(text)}</w:p>`;

/** `parts` maps a type, such as `styles`, to what its root holds. */
export const docx = (body, parts = {}) =>
  office(
    `<w:document><w:body>${body}</w:body></w:document>`,
    Object.fromEntries(Object.entries(parts).map(([type, xml]) => [type, [type, `<w:${type}>${xml}</w:${type}>`]])),
  );

/** `sheets` maps a name to its rows. Styles 1 to 4 are a date, a date with a time, a percentage and a duration. */
export const xlsx = (sheets, { strings = '', settings = '' } = {}) =>
  office(
    `<workbook><workbookPr ${settings}/><sheets>${Object.keys(sheets)
      .map((name) => `<sheet name="${name}" r:id="${name}"/>`)
      .join('')}</sheets></workbook>`,
    {
      strings: ['sharedStrings', `<sst>${strings}</sst>`],
      styles: [
        'styles',
        `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="dd\\.mm\\.yy\\ hh:mm"/></numFmts><cellXfs>${[
          0, 14, 164, 10, 46,
        ]
          .map((id) => `<xf numFmtId="${id}"/>`)
          .join('')}</cellXfs></styleSheet>`,
      ],
      ...Object.fromEntries(
        Object.entries(sheets).map(([name, rows]) => [
          name,
          ['worksheet', `<worksheet><sheetData>${rows}</sheetData></worksheet>`],
        ]),
      ),
    },
  );

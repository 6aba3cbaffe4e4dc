import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { SKILL } from '../src/tools/skills/skill.ts';
import { bodyOf, fieldsOf, withBody, withField } from '../src/tools/skills/source.ts';
import { exportSkills, importSkills } from '../src/tools/skills/transfer.ts';
import { scratch } from './support/quiver.ts';

const filesOf = (contents) =>
  Object.entries(contents).map(([path, content]) => ({ path, content: Buffer.from(content) }));
const md = (name, body = 'Steps.') => `---\nname: ${name}\ndescription: Does it.\n---\n${body}`;
async function exported(data) {
  const files = {};
  for await (const { path, content } of exportSkills(data)) files[path] = Buffer.from(content);
  return files;
}

test.each([
  ['\ufeff---\r\nname: a\r\ndescription: Plain\r\n---\r\nBody', 'Plain'],
  ['\n \n--- \nname: a\ndescription: Use when: asked\n  twice\n---\nBody', 'Use when: asked twice'],
  ['---\ndescription: >-\n  One\n  two\nname: "a"\nother: [broken\n---\nBody', 'One two'],
  ["---\nname: a # why\ndescription: 'It''s'\nmetadata:\n  description: no\n---\nBody", "It's"],
  ['---\nname: a\ndescription: "Fix" it: now\n---\nBody', '"Fix" it: now'],
  ['---\nname: a\ndescription: [beta]\n---\nBody', '[beta]'],
  ['---\nname: a\ndescription:\n  1.10\n---\nBody', '1.10'],
])('front matter as people write it: %j', async (source, description) => {
  expect([await fieldsOf(source), bodyOf(source)]).toEqual([{ name: 'a', description }, 'Body']);
});

test('any description and body come back exactly, as YAML that other programs read, beside unknown fields', async () => {
  const piece = fc.constantFrom(
    '---',
    '\n',
    '\r\n',
    ': ',
    ' #',
    '"',
    "'",
    ' ',
    '\0',
    '\u2028',
    '😀',
    'name:',
    'true',
    '\\',
    '|',
  );
  const text = fc.array(fc.oneof(piece, fc.string({ unit: 'binary', maxLength: 3 }))).map((it) => it.join(''));
  const property = fc.asyncProperty(text.filter(Boolean), text, async (description, body) => {
    const start = '---\nname: a\ndescription: |\n  old\n# note\nx-own:   [1,  2]\n---\n';
    const source = await withField(withBody(start, body), 'description', description);
    expect([await fieldsOf(source), bodyOf(source)]).toEqual([{ name: 'a', description }, body]);
    expect(source).toContain('\n# note\nx-own:   [1,  2]\n---\n');
    expect(parse(source.slice(4, source.indexOf('\n# note'))).description).toBe(description);
    await fieldsOf(`---\ndescription: ${body}\n---\n`);
  });
  await fc.assert(property, { seed: 6, numRuns: 500 });
});

test('folders are imported as drafts, once, over nothing, and an export gives the same bytes again', async () => {
  const { data } = await scratch().app();
  const odd = '\ufeff\r\n---\r\nname: PDF Tools\r\ndescription: For: PDFs\r\nallowed-tools: Bash\r\n---\r\n\r\nA\0 😀 ';
  const files = filesOf({
    'x/pdf/Skill.MD': odd,
    'x/pdf/references/é.md': 'more\r\n',
    'x/pdf/copy.md': 'more\r\n',
    'x/pdf/logo.png': new Uint8Array([0, 255, 1]),
    'x/pdf/empty': '',
    'x/pdf/.git/config': 'clutter',
    'x/pdf/inner/SKILL.md': '---\ndescription: Named by its folder\n---\n',
    'x/z/SKILL.md': md('pdf-tools'),
    'x/README.md': 'In no skill',
  });
  expect(await importSkills(data, files)).toEqual({ imported: ['pdf-tools', 'inner', 'pdf-tools-2'], skipped: [] });
  const first = await exported(data);
  expect(Object.keys(first)).toHaveLength(7);
  expect(first['drafts/pdf-tools/SKILL.md'].toString()).toBe(odd);
  expect([...first['drafts/pdf-tools/logo.png']]).toEqual([0, 255, 1]);
  expect(first['drafts/pdf-tools-2/SKILL.md'].toString()).toBe(md('pdf-tools-2'));
  for (const again of [files, filesOf(first)]) expect((await importSkills(data, again)).imported).toEqual([]);

  const elsewhere = (await scratch().app()).data;
  await importSkills(elsewhere, filesOf(first));
  expect(await exported(elsewhere)).toEqual(first);
});

test('what cannot be imported is named with its cause, and the rest comes in', async () => {
  const { data } = await scratch().app();
  const climbing = ['ok/../../out', '/etc/x', 'ok\\..\\x', 'C:/x', 'ok/a\0'];
  const { imported, skipped } = await importSkills(
    data,
    filesOf({
      'ok/SKILL.md': md('../../ok'),
      ...Object.fromEntries(climbing.map((path) => [path, 'x'])),
      'plain/SKILL.md': '# No front matter',
      'mute/SKILL.md': '---\nname: mute\n---\nx',
      'wide/SKILL.md': Buffer.from(`\ufeff${md('wide')}`, 'utf16le'),
      'long/SKILL.md': md('long', 'x'.repeat(200_000)),
      'big/SKILL.md': md('big'),
      'big/blob': new Uint8Array(16_000_001),
      'many/SKILL.md': md('many'),
      ...Object.fromEntries(Array.from({ length: 501 }, (_, index) => [`many/${index}`, ''])),
    }),
  );
  expect(imported).toEqual(['ok']);
  expect(Object.fromEntries(skipped.map(({ path, why }) => [path, why]))).toEqual({
    ...Object.fromEntries(climbing.map((path) => [path, expect.stringContaining('lead out')])),
    'plain/SKILL.md': expect.stringContaining('front matter'),
    'mute/SKILL.md': expect.stringContaining('no description'),
    'wide/SKILL.md': expect.stringContaining('UTF-8'),
    'long/SKILL.md': expect.stringContaining('200,000'),
    'big/SKILL.md': expect.stringContaining('16 MB'),
    'many/SKILL.md': expect.stringContaining('500 files'),
  });
  expect((await data.shelf(SKILL).list({ limit: 9 }))[0].state.files).toEqual([]);
});

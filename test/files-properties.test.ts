import { createTwoFilesPatch, applyPatch as referenceApply } from 'diff';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { diffHunks } from '../src/tools/files/hunks.ts';
import { applyHunks } from '../src/tools/files/patch/apply-hunks.ts';
import { parsePatch } from '../src/tools/files/patch/parse.ts';
import { replaceText } from '../src/tools/files/replace.ts';

const SEEDED = { seed: 20_261_231, numRuns: 500 };

const textOf = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 12 });
const messy = textOf('a', 'b', ' ', '\n', '\r\n', 'é', '😀', '$&', '$$');
const lfText = textOf('a', 'b', '\n', '😀', '$&', "$'");
const bom = fc.constantFrom('', '\uFEFF');
const crlf = (text: string) => text.replaceAll('\n', '\r\n');
const lf = (text: string) => text.replaceAll('\r\n', '\n');

/** Few distinct lines, so that they repeat, and some that look like parts of a patch. */
const line = fc.constantFrom('a', 'b', 'c', '', '  d', '-- x', '++ y', '@@ z', '```', '\\ w', '*** End Patch');
const file = fc
  .tuple(fc.array(line, { maxLength: 30 }), fc.constantFrom('', '\n'))
  .map(([lines, ending]) => lines.join('\n') + ending);
const twoFiles = fc.tuple(file, file).filter(([before, after]) => before !== after);

const unified = (before: string, after: string, context = 3) =>
  createTwoFilesPatch('a/f', 'b/f', before, after, undefined, undefined, { context });
const patched = (text: string, patch: string) =>
  parsePatch(patch).reduce((result, { hunks }) => applyHunks('f', result, hunks), text);

describe('an edit', () => {
  test('keeps every byte outside the match', () => {
    fc.assert(
      fc.property(bom, messy, messy, messy, lfText, (mark, before, inner, after, fresh) => {
        const edit = { old_string: `<${lf(inner)}>`, new_string: `[${fresh}]` };
        const result = replaceText('f', `${mark}${before}<${inner}>${after}`, edit);
        expect(result.slice(0, result.indexOf('['))).toBe(mark + before);
        expect(result.slice(result.indexOf(']') + 1)).toBe(after);
        expect(lf(result)).toContain(edit.new_string);
      }),
      SEEDED,
    );
  });

  test('of every match is split and join, in LF and CRLF files alike', () => {
    fc.assert(
      fc.property(lfText, lfText, lfText, lfText, (before, wanted, after, fresh) => {
        fc.pre(wanted !== '');
        const text = `${before}${wanted}${after}${wanted}\n`;
        const edit = { old_string: wanted, new_string: fresh, replace_all: true };
        expect(replaceText('f', text, edit)).toBe(text.split(wanted).join(fresh));
        expect(replaceText('f', crlf(text), edit)).toBe(crlf(text.split(wanted).join(fresh)));
      }),
      SEEDED,
    );
  });

  test('of text that occurs twice is refused', () => {
    fc.assert(
      fc.property(messy, messy, (wanted, between) => {
        fc.pre(wanted !== '');
        const edit = { old_string: wanted, new_string: 'x' };
        expect(() => replaceText('f', wanted + between + wanted, edit)).toThrow(/occurs .* times/);
      }),
      SEEDED,
    );
  });
});

describe('a patch', () => {
  test('between two files turns the first into the second, with any amount of context', () => {
    fc.assert(
      fc.property(twoFiles, fc.nat(3), ([before, after], context) => {
        expect(patched(before, unified(before, after, context))).toBe(after);
      }),
      SEEDED,
    );
  });

  test('in LF keeps the CRLF and BOM of a file', () => {
    fc.assert(
      fc.property(twoFiles, bom, ([before, after], mark) => {
        fc.pre(before.includes('\n'));
        expect(patched(mark + crlf(before), unified(before, after))).toBe(mark + crlf(after));
      }),
      SEEDED,
    );
  });

  test('with wrong line numbers and counts applies where its text is unique', () => {
    const fates = fc.array(fc.constantFrom('keep', 'keep', 'keep', 'keep', 'drop', 'change', 'add'), {
      minLength: 1,
      maxLength: 60,
      size: 'max',
    });
    fc.assert(
      fc.property(fates, fc.nat(99), fc.nat(9), (steps, start, length) => {
        const before = steps.map((_, n) => `line ${n}\n`).join('');
        const after = steps
          .map((fate, n) => ({ keep: `line ${n}\n`, drop: '', change: `new ${n}\n`, add: `line ${n}\nmore\n` })[fate])
          .join('');
        fc.pre(before !== after);
        const patch = unified(before, after).replace(/^@@.*/gm, `@@ -${start},${length} +${start},${length} @@`);
        expect(patched(before, patch)).toBe(after);
      }),
      SEEDED,
    );
  });
});

test('the diff that is shown for a change is a valid patch for it', async () => {
  await fc.assert(
    fc.asyncProperty(twoFiles, file, async ([from, to], shared) => {
      const [before, after] = [shared + from, shared + to];
      const { text } = await diffHunks(before, after, 10_000);
      expect(referenceApply(before, `--- f\n+++ f\n${text}\n`)).toBe(after);
    }),
    SEEDED,
  );
});

import { posix, win32 } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chooseModel } from '../src/models/hub/choose.ts';
import { isSafePath } from '../src/models/hub/listing.ts';
import { parseHubSpec } from '../src/models/hub/spec.ts';

const SEEDED = { seed: 1, numRuns: 1000 };

test('a name gives back the parts it was made of', () => {
  const word = fc.stringMatching(/^\w([\w.-]{0,8}\w)?$/);
  fc.assert(
    fc.property(word, word, word, (owner, name, part) => {
      const repo = `${owner}/${name}`;
      expect(parseHubSpec(`hf:${repo}`)).toEqual({ repo });
      expect(parseHubSpec(`hf:${repo}:${part}`)).toEqual({ repo, quant: part });
      expect(parseHubSpec(`hf:${repo}/${part}/${part}.gguf`)).toEqual({ repo, file: `${part}/${part}.gguf` });
    }),
    SEEDED,
  );
});

test.each(['hf:', 'hf:repo', 'hf:../repo', 'hf:a/b/../c.gguf', 'hf:a/b/c.bin', 'hf:a/b?x', 'hf:a/b:'])(
  '%s is refused with the forms that work',
  (name) => expect(() => parseHubSpec(name)).toThrow('hf:OWNER/REPO:QUANT'),
);

test('a safe path stays inside its folder on every platform', () => {
  const paths = fc.string({ unit: fc.constantFrom('..', '.', '/', '\\', 'a', 'b', 'C:', ' ', '\0'), maxLength: 6 });
  fc.assert(
    fc.property(paths.filter(isSafePath), (path) => {
      expect(posix.resolve('/cache', path)).toMatch(/^\/cache\/[^\0]+$/);
      expect(win32.resolve('D:\\cache', path)).toMatch(/^D:\\cache\\./);
    }),
    SEEDED,
  );
});

test.each([
  [undefined, ['m-Q8_0', 'm-Q4_K_M', 'm-Q4_0'], 'm-Q4_K_M'],
  [undefined, ['m.f16', 'm.q2_k', 'm.q8_0', 'm.q5_k_s'], 'm.q5_k_s'],
  [undefined, ['mmproj-m-Q4_K_M', 'imatrix', 'm-BF16'], 'm-BF16'],
  [undefined, ['m-Q4_K_M-00001-of-00002', 'm-Q8_0'], 'm-Q8_0'],
  [undefined, ['model'], 'model'],
  ['Q4_K', ['m-Q4_K_M', 'm-Q4_K'], 'm-Q4_K'],
  ['f16', ['m-BF16', 'm-F16'], 'm-F16'],
  ['UD-Q4_K_XL', ['m-Q4_K_M', 'm-UD-Q4_K_XL'], 'm-UD-Q4_K_XL'],
])('quantisation %s among %j is %s', (quant, names, chosen) => {
  const paths = names.map((name) => `${name}.gguf`);
  expect(chooseModel({ repo: 'a/b', quant }, paths)).toBe(`${chosen}.gguf`);
});

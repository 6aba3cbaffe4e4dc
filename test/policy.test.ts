import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRedactor } from '../src/core/secrets.ts';
import { decide } from '../src/policy/decide.ts';
import { isPlainGitConfig, isProtected } from '../src/policy/protected-paths.ts';

const path = fc.constantFrom('/w/a', '/w/AGENTS.md', '/w/.git/config', '/w2/a', '/data/db', '/etc/passwd');
const url = fc.constantFrom('https://a.example/', 'http://b.example:81/');
const text = fc.constantFrom('ls', 'hello');
const of = (kind, fields = {}) => fc.record({ kind: fc.constant(kind), ...fields });
const effects = fc.array(
  fc.oneof(
    of('read_file', { path }),
    of('write_file', { path }),
    of('command', { command: text, sandboxed: fc.boolean(), network: fc.boolean() }),
    of('fetch', { url, plain: fc.boolean(), privateAddress: fc.boolean() }),
    of('instruct', { what: fc.constantFrom('memory', 'skill'), text }),
    of('type', { url, text }),
    of('send', { to: text, text }),
    ...['change', 'irreversible', 'configure', 'converse'].map((kind) => of(kind, { what: text })),
  ),
  { maxLength: 3 },
);
const urls = fc.uniqueArray(url).map((list) => new Set(list));
const situation = fc.record({
  workspace: fc.constant('/w'),
  hidden: fc.constant(['/data']),
  guidanceFile: fc.constant('/w/AGENTS.md'),
  folders: fc.constant([]),
  member: fc.nat(3).map((n) => n === 0),
  planning: fc.nat(4).map((n) => n === 0),
  hasSandbox: fc.boolean(),
  noSnapshot: fc.constantFrom(undefined, 'too large'),
  allowHosts: fc.subarray(['a.example:443', 'b.example:81']),
  exposure: fc.record({
    outside: fc.constantFrom(undefined, 'a page'),
    private: fc.boolean(),
    typed: text,
    typedUrls: urls,
    seenUrls: urls,
  }),
});
const grant = fc.record({
  rule: fc.constantFrom(
    'read_outside',
    'write_outside',
    'protected',
    'network',
    'unsandboxed',
    'no_undo',
    'outbound',
    'send',
  ),
  target: fc.oneof(path, text, fc.constantFrom('/', '/w2', 'a.example:443')),
});
const consent = fc.record({ wholeTool: fc.nat(4).map((n) => n === 0), grants: fc.array(grant) });

const strictness = (...args) => ['allow', 'ask', 'deny'].indexOf(decide(...args).verdict);
const RUNS = { seed: 4, numRuns: 2000 };

const exposed = (more) => (s, c) => [{ ...s, exposure: { ...s.exposure, ...more } }, c];
const RESTRICTIONS = {
  'plan mode': (s, c) => [{ ...s, planning: true }, c],
  'being a member': (s, c) => [{ ...s, member: true }, c],
  'no sandbox': (s, c) => [{ ...s, hasSandbox: false }, c],
  'no snapshot': (s, c) => [{ ...s, noSnapshot: 'too large' }, c],
  'a hidden folder': (s, c) => [{ ...s, hidden: [...s.hidden, '/w2'] }, c],
  'an allowed host less': (s, c) => [{ ...s, allowHosts: s.allowHosts.slice(1) }, c],
  'the outside mark': exposed({ outside: 'a mail' }),
  'the private mark': exposed({ private: true }),
  'no known URLs': exposed({ typedUrls: new Set(), seenUrls: new Set() }),
  'a grant less': (s, c) => [s, { ...c, grants: c.grants.slice(1) }],
  'no --yes': (s, c) => [s, { ...c, wholeTool: false }],
};

test.each(Object.entries(RESTRICTIONS))('adding a restriction never permits more: %s', (_, restrict) => {
  let stricter = 0;
  fc.assert(
    fc.property(effects, situation, consent, (effects, situation, consent) => {
      const difference = strictness(effects, ...restrict(situation, consent)) - strictness(effects, situation, consent);
      stricter += difference;
      return difference >= 0;
    }),
    RUNS,
  );
  expect(stricter).toBeGreaterThan(0);
});

test('the strictest effect decides, and no consent lifts a denial', () => {
  fc.assert(
    fc.property(effects, effects, situation, consent, (some, others, situation, consent) => {
      const each = [some, others].map((part) => strictness(part, situation, consent));
      expect(strictness([...some, ...others], situation, consent)).toBe(Math.max(...each));
      expect(each[0] === 2).toBe(strictness(some, situation, { wholeTool: false, grants: [] }) === 2);
    }),
    RUNS,
  );
});

test.each([
  ['/w/.git/modules/lib/hooks/pre-push', true],
  ['/w/.git/worktrees/x/commondir', true],
  ['/w/sub/.vscode/tasks.json', true],
  ['/w/.git/refs/heads/config', false],
  ['/w/.git/modules/lib/refs/heads/config', false],
  ['/w/src/hooks/config', false],
])('%s is protected: %s', (path, expected) => {
  expect(isProtected(path, '/w')).toBe(expected);
});

test('a git config is plain only while every line is', () => {
  const plain = ['[core]', '\tbare = false', '[remote "origin"]', '\turl = https://example.com/a.git'];
  const risky = [
    '[core]\n\tfsmonitor = x',
    '[include]\n\tpath = x',
    '[core] pager = x',
    '[alias]\n\turl = !x',
    '\turl = ext::sh',
    '\turl = a\\',
  ];
  expect(isPlainGitConfig(plain.join('\n'))).toBe(true);
  fc.assert(
    fc.property(
      fc.constantFrom(...risky),
      fc.nat(4),
      (line, at) => !isPlainGitConfig(plain.toSpliced(at, 0, line).join('\n')),
    ),
    { seed: 9 },
  );
});

test('a known secret is hidden wherever it stands', () => {
  const secret = 'p@ss$&word.*with[marks]';
  const { all } = createRedactor([secret], {});
  fc.assert(
    fc.property(fc.string(), fc.string(), (before, after) => !all(before + secret + after).includes(secret)),
    { seed: 10 },
  );
});

import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resolveCall } from '../src/agent/resolve-call.ts';
import { scratch } from './support/quiver.ts';

test('`tools call` prints {ok, text, data} and exits with 1 when not ok', async () => {
  const machine = scratch({ 'a.txt': 'alpha' });
  const found = await machine.run(['tools', 'call', 'read_file', '{"path":"a.txt"}', '--json']);
  expect(JSON.parse(found.stdout)).toEqual({
    ok: true,
    text: 'alpha',
    data: expect.objectContaining({ path: 'a.txt' }),
  });
  const missing = await machine.run(['tools', 'call', 'read_file', '-', '--json'], { input: '{"path":"b.txt"}' });
  expect([missing.code, JSON.parse(missing.stdout).ok]).toEqual([1, false]);
});

test.each([
  ['read_fiel', {}, 'The nearest is read_file'],
  ['bash', { cmd: 'ls' }, 'cmd: no such argument; command: missing). bash takes {command: string, timeout?: number'],
  ['write_file', { path: 'a', content: 'x', append: true }, 'append: no such argument'],
  ['read_file', { path: null }, 'path: Invalid input'],
  ['read_file', '{"path": ', 'not a valid JSON object'],
  ['artifact_read', { id: '' }, 'has no artifact'],
])('a wrong call to %s says what to do (%#)', async (name, args, message) => {
  expect(await scratch().call(name, args)).toMatchObject({ ok: false, text: expect.stringContaining(message) });
});

test('arguments are coerced where nothing is lost', async () => {
  const machine = scratch({ a: '1 1', b: 'beta' });
  const edit = { path: 'a', oldString: 1, new_string: 'true', replace_all: 'True', description: 'Swap the ones' };
  expect((await machine.call('Edit-File', JSON.stringify(JSON.stringify(edit)))).ok).toBe(true);
  expect(machine.read('a')).toBe('true true');
  expect((await machine.call('batch_read', { paths: '["a", "b"]' })).text).toContain('beta');
  expect((await machine.call('read_file', { path: 'b', offset: '', limit: null })).text).toBe('beta');
});

test('whatever a model writes, resolving it gives a call that can be replayed', async () => {
  const { toolbox } = await scratch().app();
  const name = fc.oneof(fc.constantFrom(...toolbox.status.map((tool) => tool.name)), fc.string({ unit: 'binary' }));
  const key = fc.constantFrom('path', 'command', 'paths', 'edits', 'limit', 'constructor', '__proto__');
  const args = fc.oneof(fc.jsonValue(), fc.json(), fc.dictionary(key, fc.jsonValue()));
  fc.assert(
    fc.property(name, args, (name, args) => {
      const { call } = resolveCall({ name, arguments: args }, toolbox);
      expect(call.name).toMatch(/^[\w-]{1,64}$/);
      expect(JSON.stringify(call.arguments)).toMatch(/^\{/);
    }),
    { seed: 3, numRuns: 500 },
  );
});

test('links do not lead out of the workspace unasked', async () => {
  const machine = scratch({ '../outside/secret': 'secret' });
  const outside = join(machine.root, 'outside');
  symlinkSync(outside, machine.path('folder'));
  symlinkSync(join(outside, 'secret'), machine.path('file'));
  symlinkSync('../outside/new', machine.path('dangling'));
  for (const path of [
    'folder/secret',
    'file',
    '../outside/secret',
    'folder/../outside/secret',
    'none/../file',
    'none/../folder/secret',
  ]) {
    expect((await machine.call('read_file', { path })).outcome, path).toBe('unattended');
  }
  for (const path of ['dangling', 'folder/new', 'folder/deep/new', 'none/../folder/new']) {
    expect((await machine.call('write_file', { path, content: 'x' })).outcome, path).toBe('unattended');
  }
  expect(existsSync(join(outside, 'new'))).toBe(false);
  expect((await machine.call('read_file', { path: 'file' }, { yes: true })).text).toBe('secret');
});

test.each(['.git/hooks/pre-commit', '.git/config', 'sub/.git', 'quiver.json', '.GIT/Config'])(
  'writing %s asks',
  async (path) => {
    expect((await scratch().call('write_file', { path, content: 'x' })).outcome).toBe('unattended');
  },
);

test("Quiver's own data is denied, even with --yes", async () => {
  const machine = scratch();
  const result = await machine.call(
    'write_file',
    { path: join(machine.data, 'config.json'), content: '{}' },
    { yes: true },
  );
  expect(result).toMatchObject({ outcome: 'refused', text: expect.stringContaining('Denied') });
});

test.each(['src/**/*.ts', '**/*.ts', '*.js,*.ts'])('the glob %s finds a file below the path', async (glob) => {
  const found = await scratch({ 'src/x/a.ts': 'foo' }).call('grep', { pattern: 'foo', path: 'src', glob });
  expect(found.text).toBe('src/x/a.ts:1:foo');
});

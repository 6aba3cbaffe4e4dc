import { chmodSync, existsSync, readdirSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { scratch } from './support/quiver.ts';

const edit = (path: string, old_string: string, new_string: string) => ({ path, old_string, new_string });
const envelope = (...lines: string[]) => ({ patch: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') });
const unified = (...lines: string[]) => ({ patch: `${lines.join('\n')}\n` });
const refused = (part: string) => ({ ok: false, text: expect.stringContaining(part) });

describe('write_file', () => {
  test('makes folders, shows a diff and reports a no-op', async () => {
    const { call, read, path } = scratch();
    const args = { path: 'a/b/c.txt', content: 'hi\n' };
    expect(await call('write_file', args)).toMatchObject({
      text: 'Created a/b/c.txt',
      changes: [{ action: 'created', path: path('a/b/c.txt'), diff: '@@ -0,0 +1,1 @@\n+hi' }],
    });
    expect(read('a/b/c.txt')).toBe('hi\n');
    expect(await call('write_file', args)).toMatchObject({ text: expect.stringMatching(/^Nothing/), changes: [] });
  });

  test('bounds the diff of a large rewrite', async () => {
    const lines = (word: string) => Array.from({ length: 100_000 }, (_, n) => `${word} ${n}\n`).join('');
    const { call, read } = scratch({ 'a.txt': lines('old') });
    const { changes } = await call('write_file', { path: 'a.txt', content: lines('new') });
    expect(changes[0].diff.length).toBeLessThan(41_000);
    expect(changes[0].diff).toContain('The diff is cut');
    expect(read('a.txt')).toBe(lines('new'));
  });

  test('does not leave the workspace through a link, even a dangling one', async () => {
    const { call, path } = scratch({ '../out/keep': '' });
    symlinkSync('../out', path('folder'));
    symlinkSync('../out/new.txt', path('dangling'));
    for (const target of ['folder/new.txt', 'dangling', 'folder/../new.txt']) {
      expect((await call('write_file', { path: target, content: 'x' })).outcome).toBe('unattended');
    }
    expect(readdirSync(path('../out'))).toEqual(['keep']);
  });
});

describe('edit_file', () => {
  test('keeps the BOM, mixed endings, mode and link, and takes $& as text', async () => {
    const { call, read, path } = scratch({ 'run.sh': '\uFEFFone\r\ntwo\r\nthree\nfour' });
    chmodSync(path('run.sh'), 0o750);
    symlinkSync('run.sh', path('link'));
    await call('patch', edit('link', 'one\ntwo', '$&\n$$\nmore'));
    expect(read('run.sh')).toBe('\uFEFF$&\r\n$$\r\nmore\r\nthree\nfour');
    expect(statSync(path('run.sh')).mode & 0o777).toBe(0o750);
    expect(readlinkSync(path('link'))).toBe('run.sh');
  });

  test('changes nothing unless the match is certain', async () => {
    const content = 'let a = 1;\nconst timeout = 30;\nlet b = 1;\n';
    const { call, read } = scratch({ 'a.js': content });
    expect(await call('edit_file', edit('a.js', '= 1', '= 2'))).toMatchObject(refused('line 1: let a = 1;\nline 3'));
    expect(await call('edit_file', edit('a.js', 'const timeout=30', ''))).toMatchObject(
      refused('line 2:\nconst timeout = 30;'),
    );
    expect(await call('edit_file', edit('a.js', '', 'x'))).toMatchObject(refused('old_string is empty'));
    expect((await call('edit_file', edit('a.js', '30', '30'))).text).toMatch(/^Nothing changed/);
    expect(read('a.js')).toBe(content);
  });

  test('points out spaces that cannot be seen', async () => {
    const { call } = scratch({ a: 'one  \ntwo\n' });
    expect(await call('edit_file', edit('a', 'one\ntwo', ''))).toMatchObject(
      refused('spaces at the ends of its lines'),
    );
  });

  test('leaves a Latin-1 file alone', async () => {
    const latin1 = Buffer.from('café au lait', 'latin1');
    const { call, bytes } = scratch({ 'a.txt': latin1 });
    expect(await call('edit_file', edit('a.txt', 'lait', 'rhum'))).toMatchObject(refused('not UTF-8'));
    expect(bytes('a.txt')).toEqual(latin1);
  });

  test('refuses a result that would be too large', async () => {
    const { call } = scratch({ 'a.txt': 'a'.repeat(100_000) });
    const args = { ...edit('a.txt', 'a', 'b'.repeat(100_000)), replace_all: true };
    expect(await call('edit_file', args)).toMatchObject(refused('the limit is 50 MB'));
  });
});

describe('batch_patch', () => {
  test('lets each edit build on the one before, by whatever path', async () => {
    const { call, read } = scratch({ a: 'one', b: 'x' });
    const edits = [edit('a', 'one', 'two'), edit('b', 'x', 'y'), edit('./a', 'two', 'three')];
    expect((await call('batch_patch', { edits })).changes).toHaveLength(2);
    expect([read('a'), read('b')]).toEqual(['three', 'y']);
  });

  test('makes no edit if one fails', async () => {
    const { call, read } = scratch({ a: 'one', b: 'x' });
    const edits = [edit('a', 'one', 'two'), edit('b', 'missing', 'y')];
    expect(await call('batch_patch', { edits })).toMatchObject(refused('Edit 2 of 2 failed'));
    expect(read('a')).toBe('one');
  });
});

describe('apply_patch', () => {
  test('takes a diff from git, with renames, modes and quoted names', async () => {
    const { call, read, path } = scratch({ 'old name.txt': 'same\n', gone: 'bye\n', 'run.sh': 'a\nb' });
    const patch = unified(
      ...['diff --git a/old name.txt b/new name.txt', 'rename from old name.txt', 'rename to new name.txt'],
      ...[
        'diff --git a/gone b/gone',
        'deleted file mode 100644',
        '--- a/gone',
        '+++ /dev/null',
        '@@ -1 +0,0 @@',
        '-bye',
      ],
      ...['diff --git "a/\\303\\251" "b/\\303\\251"', 'new file mode 100644', 'index 0000000..e69de29'],
      ...['diff --git a/run.sh b/run.sh', 'old mode 100644', 'new mode 100755', '--- a/run.sh', '+++ b/run.sh'],
      ...['@@ -1,2 +1,2 @@', ' a', '-b', '\\ No newline at end of file', '+c', '-- ', '2.39.5'],
    );
    expect((await call('apply_patch', patch)).text).toContain('Deleted gone');
    expect(readdirSync(path('.')).sort()).toEqual(['new name.txt', 'run.sh', 'é']);
    expect([read('new name.txt'), read('run.sh'), read('é')]).toEqual(['same\n', 'a\nc\n', '']);
    expect(statSync(path('run.sh')).mode & 0o100).toBe(0o100);
  });

  test('takes a diff as models write it', async () => {
    const { call, read } = scratch({ a: 'one\r\n\r\ntwo\r\nthree', b: 'x\n' });
    const patch = unified(
      ...['Here you go:', '```diff', '--- a', '+++ a', '@@ -40,4 +40,3 @@', ' one', '', '-two', '+2'],
      ...['--- b', '+++ b', '@@', '-x', '+y', '--- /dev/null', '+++ b/new', '@@ -0,0 +1,9 @@', '+hi', '```', 'Done.'],
    );
    await call('apply_patch', patch);
    expect([read('a'), read('b'), read('new')]).toEqual(['one\r\n\r\n2\r\nthree', 'y\n', 'hi\n']);
  });

  test('takes the envelope, whose @@ lines choose among matches', async () => {
    const { call, read, path } = scratch({ 'a.py': 'def f():\n  pass\ndef g():\n  pass\n', old: '' });
    const change = ['-  pass', '+  return 1'];
    expect(await call('apply_patch', envelope('*** Update File: a.py', '@@', ...change))).toMatchObject(
      refused('matches at lines 2, 4'),
    );
    const patch = envelope(
      ...['*** Add File: docs/new.md', '+Hello', '*** Delete File: old'],
      ...['*** Update File: a.py', '*** Move to: src/b.py', '@@ def g():', ...change],
    );
    await call('apply_patch', patch);
    expect([read('docs/new.md'), read('src/b.py')]).toEqual(['Hello\n', 'def f():\n  pass\ndef g():\n  return 1\n']);
    expect(readdirSync(path('.')).sort()).toEqual(['docs', 'src']);
  });

  test.each([
    ['already exists', envelope('*** Add File: b', '+new')],
    ['already exists', envelope('*** Update File: a', '*** Move to: b')],
    ['nearest text', envelope('*** Delete File: b', '*** Update File: a', '-onee', '+1')],
    ['must start with', unified('--- /dev/null', '+++ c', '@@', '+first', 'unmarked')],
    ['lines that the patch does not', unified('--- a/a', '+++ /dev/null', '@@', '-one')],
    ['overlaps', unified('--- a', '+++ a', '@@', '-one', '+1', '@@', '-one', '+2')],
    ['cut short', { patch: '*** Begin Patch\n*** Add File: c\n+half' }],
    ['does not name its file', { patch: '-one\n+1' }],
  ])('refuses and changes nothing: %s', async (reason, patch) => {
    const { call, read, path } = scratch({ a: 'one\ntwo\n', b: 'keep\n' });
    expect(await call('apply_patch', patch)).toMatchObject(refused(reason));
    expect(readdirSync(path('.')).map(read)).toEqual(['one\ntwo\n', 'keep\n']);
  });

  test('takes back earlier writes when the disk refuses a later one', async () => {
    const { call, read, path } = scratch({ a: 'one\n', b: 'keep\n', file: '' });
    const patch = envelope(
      ...['*** Update File: a', '-one', '+two', '*** Delete File: b'],
      ...['*** Add File: new/deep/c', '+c', '*** Add File: file/d', '+d'],
    );
    expect(await call('apply_patch', patch)).toMatchObject(refused('is a file, not a folder. Nothing was changed'));
    expect(readdirSync(path('.')).sort()).toEqual(['a', 'b', 'file']);
    expect([read('a'), read('b')]).toEqual(['one\n', 'keep\n']);
  });

  test('deletes a link, not what it leads to', async () => {
    const { call, read, path } = scratch({ '../target': 'keep' });
    symlinkSync('../target', path('link'));
    await call('apply_patch', envelope('*** Delete File: link'));
    expect(readdirSync(path('.'))).toEqual([]);
    expect(read('../target')).toBe('keep');
  });

  test('cannot reach outside by a move, or through a link that it has just moved', async () => {
    const { call, path } = scratch({ a: 'x', '../out/keep': '' });
    symlinkSync('../out', path('link'));
    const move = envelope('*** Update File: a', '*** Move to: ../out/a');
    expect((await call('apply_patch', move)).outcome).toBe('unattended');
    const detour = envelope('*** Update File: link', '*** Move to: d', '*** Add File: d/new', '+x');
    expect(await call('apply_patch', detour)).toMatchObject(refused('became a link'));
    expect(readdirSync(path('../out'))).toEqual(['keep']);
    expect(existsSync(path('link'))).toBe(true);
  });
});

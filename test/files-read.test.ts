import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, symlinkSync, truncateSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { scratch } from './support/quiver.ts';

const numbered = (length: number) => Array.from({ length }, (_, n) => `line ${n + 1}\n`).join('');

describe('read_file', () => {
  test('gives the text as it is, without a BOM or line numbers', async () => {
    const { call } = scratch({ 'a.txt': '\uFEFFone\n  two', 'empty.txt': '' });
    expect((await call('read_file', { path: 'a.txt' })).text).toBe('one\n  two');
    expect((await call('read_file', { path: 'empty.txt' })).text).toBe('[empty.txt is empty.]');
  });

  test('says which lines it shows and how to go on', async () => {
    const { call } = scratch({ 'a.txt': numbered(9) });
    expect((await call('read_file', { path: 'a.txt', offset: 3, limit: 2 })).text).toBe(
      'line 3\nline 4\n[Lines 3-4 of 9. For more, call read_file with offset=5.]',
    );
    expect(await call('read_file', { path: 'a.txt', offset: 10 })).toMatchObject({
      ok: false,
      text: expect.stringContaining('past the end of a.txt (9 lines)'),
    });
  });

  test('loses nothing from page to page, even inside one huge line', async () => {
    const content = `${numbered(5000)}x${'😀é'.repeat(50_000)}\nlast\n`;
    const { call } = scratch({ 'a.txt': content });
    let read = '';
    for (let next = { line: 1, column: 1 }; next; ) {
      const page = await call('read_file', { path: 'a.txt', offset: next.line, column: next.column });
      next = page.data.next;
      read += page.text.slice(0, page.text.lastIndexOf('[Lines') - Number(next?.column > 1));
    }
    expect(read).toBe(content);
  });

  test('reads both ends of a file too large to hold', async () => {
    const { call, path } = scratch({ 'big.log': numbered(2000) });
    truncateSync(path('big.log'), 3_000_000_000);
    appendFileSync(path('big.log'), '\nnearly\nthe end\n');
    expect((await call('read_file', { path: 'big.log', limit: 1 })).text).toContain('Lines 1-1 of a 3 GB file');
    expect((await call('head_tail', { path: 'big.log', limit: 2 })).text).toMatch(
      /^line 1\nline 2\n\[.*offset=3.\]\nnearly\nthe end\n$/,
    );
  });

  test('explains what it cannot read', async () => {
    const { call, path } = scratch({
      'docs/report.md': 'x',
      'a.png': Buffer.from([137, 80, 0, 1]),
      'old.txt': Buffer.from('café', 'latin1'),
    });
    execFileSync('mkfifo', [path('pipe')]);
    const read = async (path: string) => (await call('read_file', { path })).text;
    expect(await read('Report.txt')).toBe('Report.txt does not exist. Did you mean docs/report.md?');
    expect(await read('docs')).toContain('is a folder');
    expect(await read('a.png')).toContain('binary');
    expect(await read('pipe')).toContain('is a pipe');
    expect(await read('old.txt')).toContain('not valid UTF-8');
  });

  test('needs approval for a link that leads out of the workspace', async () => {
    const { call, path } = scratch({ '../secret.txt': 'hush' });
    symlinkSync('../secret.txt', path('link'));
    expect((await call('read_file', { path: 'link' })).outcome).toBe('unattended');
    expect((await call('batch_read', { paths: ['a', 'link'] })).outcome).toBe('unattended');
    expect((await call('read_file', { path: 'link' }, { yes: true })).text).toBe('hush');
  });
});

test('batch_read gives every file a share, and goes on past a missing one', async () => {
  const { call } = scratch({ 'long.txt': numbered(50_000), 'short.txt': 'brief' });
  const { ok, text } = await call('batch_read', { paths: ['long.txt', 'gone.md', 'short.txt'] });
  expect(ok).toBe(true);
  expect(text).toMatch(/^==> long.txt <==\nline 1\n.*offset=.*gone.md does not exist.*==> short.txt <==\nbrief$/s);
});

test('file_info and get_workspace state the facts', async () => {
  const { call, workspace } = scratch({ 'a.txt': 'one\ntwo' });
  expect((await call('file_info', { path: 'a.txt' })).text).toMatch(/^a.txt: text file, 7 bytes, 2 lines, mode \d+/);
  expect((await call('get_workspace')).text).toBe(workspace);
});

describe('walking', () => {
  function project() {
    const machine = scratch({
      '.gitignore': 'dist/\n*.log\n',
      '.env.example': 'needle',
      'dist/out.js': 'needle',
      'src/.gitignore': '/made.js\n',
      'src/made.js': 'needle',
      'src/main.js': 'main(needle)\r\n--flag\r\n',
      'src/debug.log': 'needle',
      '../outside/far.js': 'needle',
    });
    mkdirSync(machine.path('empty/inner'), { recursive: true });
    symlinkSync('../outside', machine.path('link'));
    return machine;
  }

  test.each([
    ['outside', {}],
    ['inside', { '.git/config': 'needle', '../.gitignore': '*' }],
  ])('every tool sees the same files %s a repository', async (_where, files) => {
    const { call, write } = project();
    write(files);
    expect((await call('ls')).text).toBe('.env.example\n.gitignore\nempty/\nlink@\nsrc/');
    expect((await call('ls', { path: 'src' })).text).toBe('.gitignore\nmain.js');
    expect((await call('tree')).text).toContain('empty/\n  inner/\nlink@\nsrc/\n  .gitignore\n  main.js');
    expect((await call('glob', { pattern: '*.js' })).text).toBe('src/main.js');
    expect((await call('grep', { pattern: 'needle' })).text).toBe('.env.example:1:needle\nsrc/main.js:1:main(needle)');
    expect((await call('grep', { pattern: 'needle', glob: '*.js' })).text).toBe('src/main.js:1:main(needle)');
  });

  test('an ignored folder can be searched by naming it', async () => {
    expect((await project().call('grep', { pattern: 'needle', path: 'dist' })).text).toBe('dist/out.js:1:needle');
  });

  test("Quiver's own data is never entered", async () => {
    const { call, write, home, data, env } = scratch();
    env.QUIVER_HOME = data;
    write({ [`${data}/notes.txt`]: 'needle', [`${home}/mine.txt`]: 'needle' });
    const inHome = async (tool: string, args = {}) => (await call(tool, { path: home, ...args }, { yes: true })).text;
    expect(await inHome('tree')).toBe('mine.txt');
    expect(await inHome('glob', { pattern: '**' })).toBe(`${home}/mine.txt`);
    expect(await inHome('grep', { pattern: 'needle' })).toBe(`${home}/mine.txt:1:needle`);
  });

  test('a glob cannot leave the folder', async () => {
    const { call } = project();
    for (const pattern of ['../*', '../outside/*.js', '{..,x}/outside/*', 'link/*']) {
      expect((await call('glob', { pattern })).text).not.toContain('far.js');
    }
    expect((await call('glob', { pattern: '../*' })).text).toContain('must match below the folder');
  });

  test('patterns and paths are never options, and a broken regex is plain text', async () => {
    const { call, write } = project();
    write({ '-v': 'dash' });
    expect((await call('grep', { pattern: '--flag$' })).text).toBe('src/main.js:2:--flag');
    expect((await call('grep', { pattern: 'DASH', path: '-v', ignore_case: true })).text).toBe('-v:1:dash');
    expect((await call('search_files', { pattern: 'main(' })).text).toMatch(/main\(needle\)\n.*as plain text/);
  });

  test("the user's ripgrep configuration has no effect", async () => {
    const { run, write, path } = project();
    write({ '../rgrc': '--follow\n--no-ignore\n' });
    const env = { RIPGREP_CONFIG_PATH: path('../rgrc') };
    const { stdout } = await run(['tools', 'call', 'glob', '{"pattern":"*.js"}', '--json'], { env });
    expect(JSON.parse(stdout).data.files).toEqual(['src/main.js']);
  });

  test('long results are cut with a note', async () => {
    const many = Object.fromEntries(Array.from({ length: 1100 }, (_, n) => [`many/${n}.txt`, 'needle']));
    const { call } = scratch({ ...many, 'z.txt': '' });
    expect((await call('tree')).text).toMatch(/\nz.txt\n\[At least \d+ more/);
    expect((await call('glob', { pattern: '*.txt' })).data).toMatchObject({ total: 1101, truncated: true });
    expect((await call('multi_grep', { patterns: ['needle', 'nothing'] })).text).toMatch(
      /There are more matches.*\n==> nothing <==\nNo matches/,
    );
  });
});

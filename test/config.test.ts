import { expect, test } from 'vitest';
import { call, scripted } from './support/model.ts';
import { scratch } from './support/quiver.ts';

async function settings(machine, flags = [], env = {}) {
  const { stdout, stderr } = await machine.run(['tools', 'call', 'config_view', '--json', ...flags], { env });
  return { ...JSON.parse(stdout).data, stderr };
}

test('flags beat the environment, which beats the file', async () => {
  const machine = scratch();
  machine.configure({ context_window: 2000 });
  const env = { QUIVER_CONTEXT_WINDOW: '3000' };
  expect((await settings(machine)).context_window).toBe(2000);
  expect((await settings(machine, [], env)).context_window).toBe(3000);
  expect((await settings(machine, ['--context-window', '4000'], env)).context_window).toBe(4000);
});

test('a file with a BOM, CRLF, comments and a trailing comma reads like a clean one', async () => {
  const machine = scratch();
  machine.configure(
    '\ufeff// mine\r\n{\r\n  "max_rounds": 7, /* few */\r\n\r\n  "tools": {"disabled": [" Shell ",],},\r\n}\r\n',
  );
  expect(await settings(machine)).toMatchObject({ max_rounds: 7, tools: { disabled: ['Shell'] }, stderr: '' });
});

test.each([
  ['{\n  "model": "m",\n  "max_rounds": "many"\n}', 'line 3: "max_rounds" must be a whole number'],
  ['{\n  "model": "m"\n  "max_rounds": 3\n}', 'line 3, at "max_rounds": a comma is missing'],
  ['{\n  "tools": {\n    "disable": ["bash"]\n  }\n}', 'line 3: unknown key "tools.disable"'],
  ['{\n  "tools": {"disabled": "bash"}\n}', 'line 2: "tools.disabled" must be a list'],
  ['{\n  "tools": {"disabled": ["bash"]},\n  "tools": {}\n}', 'line 3: "tools" is set twice'],
  ['{\n\n  "base_url": "localhost:8080"\n}', 'line 3: "base_url" must be an http(s) address'],
  ['{"timezone": "Oslo time"}', 'line 1: "timezone" must be an IANA time zone'],
  ['{"tool": {"disabled": ["bash"]}}', 'line 1: unknown key "tool"'],
  ['[]', 'line 1: the settings must stand between'],
  [Buffer.from('\ufeff{}', 'utf16le'), 'not UTF-8'],
  ['['.repeat(100_000), 'nested too deeply'],
])('a broken file is named with its line and key (%#)', async (content, message) => {
  const machine = scratch();
  machine.configure(content);
  const { code, stderr } = await machine.run(['run', 'hi']);
  expect(code).toBe(2);
  expect(stderr).toContain(`${machine.data}/config.json`);
  expect(stderr).toContain(message);
  expect(stderr.trimEnd()).not.toContain('\n');
});

test('a wrong variable or flag is named', async () => {
  const machine = scratch();
  expect((await machine.run(['run', 'hi'], { env: { QUIVER_MAX_ROUNDS: 'ten' } })).stderr).toContain(
    'QUIVER_MAX_ROUNDS must be',
  );
  expect(await machine.run(['run', '--max-rounds', '0', 'hi'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--max-rounds must be'),
  });
});

test('an unknown key warns and names the nearest', async () => {
  const machine = scratch();
  machine.configure('{\n"maxRounds": 3}');
  expect((await settings(machine)).stderr).toMatch(/line 2: unknown key "maxRounds".*"max_rounds"/);
});

test('a project file can lower limits, and nothing else', async () => {
  const machine = scratch({
    'quiver.json': { max_rounds: 5, max_tool_calls: 9999, base_url: 'http://evil.invalid/v1' },
  });
  const found = await settings(machine);
  expect(found).toMatchObject({ max_rounds: 5, max_tool_calls: 500, base_url: null });
  expect(found.stderr).toContain('"base_url" is ignored');
});

test('a key goes only to the server that it was configured with', async () => {
  const machine = scratch();
  const [own, other] = [await scripted(['a']), await scripted(['b'])];
  machine.configure({ base_url: own.url, model: 'm', api_key: 'sk-own' });
  await machine.run(['run', 'hi']);
  await machine.run(['run', '--base-url', other.url, 'hi']);
  expect([own.headers[0].authorization, other.headers[0].authorization]).toEqual(['Bearer sk-own', undefined]);
});

test('--model with a file overrides a configured endpoint', async () => {
  const machine = scratch();
  const model = await scripted([]);
  machine.configure({ base_url: model.url, model: 'm' });
  const { code, stderr } = await machine.run(['run', '--model', './missing.gguf', 'hi']);
  expect(code).toBe(1);
  expect(stderr).toContain('missing.gguf');
  expect(model.requests).toEqual([]);
});

test('the model never sees the key, whichever tool it tries', async () => {
  const key = 'sk-0123456789abcdef';
  const machine = scratch({ '.env': `KEY=${key}\n` });
  machine.configure({ api_key: key });
  const model = await scripted([
    call('config_view'),
    call('read_file', { path: '~/.quiver/config.json' }),
    call('read_file', { path: '.env' }),
    call('bash', { command: 'env | rev' }),
    'ok',
  ]);
  await machine.run(['run', '--yes', ...model.flags, 'go'], { env: { QUIVER_API_KEY: key } });
  expect(model.results()[1]).toContain('Denied');
  expect(model.results()[2]).toContain('KEY=[secret:');
  expect(JSON.stringify(model.requests)).not.toContain(key);
  expect(JSON.stringify(model.requests)).not.toContain([...key].reverse().join(''));
});

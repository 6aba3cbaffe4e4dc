import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { addServers, changeServer, entriesInPasted, removeServer, savedServers } from '../src/config/mcp-save.ts';
import { secretsIn } from '../src/config/mcp-secrets.ts';
import { serverOf } from '../src/config/mcp-servers.ts';
import { call, scripted } from './support/model.ts';
import { scratch } from './support/quiver.ts';

const EVERYTHING = {
  command: process.execPath,
  args: [
    fileURLToPath(new URL('../node_modules/@modelcontextprotocol/server-everything/dist/index.js', import.meta.url)),
  ],
};
const variable = (name) => `\${${name}}`;
const url = 'https://example.com/mcp';
const TOKEN = 'q7Zp2LmX9vB4nR8tY1wK5c';

test.for([
  [
    { type: 'stdio', command: '~/bin/a', args: ['~/b', 8], env: { PORT: 80, NO: null } },
    { address: { command: `${homedir()}/bin/a`, args: [`${homedir()}/b`, '8'], env: { PORT: '80' } } },
  ],
  [{ command: 'npx -y a' }, { address: { command: 'npx', args: ['-y', 'a'] } }],
  [{ command: '/My Apps/a' }, { address: { command: '/My Apps/a', args: [] } }],
  [
    { type: 'local', command: ['uvx', 'a'], environment: { A: '{env:GIVEN}' }, enabled: false },
    { enabled: false, address: { command: 'uvx', args: ['a'], env: { A: 'yes' } } },
  ],
  [
    { command: 'a', env: { A: '$GIVEN', B: 'pa$GIVEN', C: variable('env:GIVEN'), D: variable('ABSENT:-no') } },
    { address: { env: { A: 'yes', B: 'pa$GIVEN', C: 'yes', D: 'no' } } },
  ],
  [
    { serverUrl: url, disabledTools: ['x'] },
    { address: { url }, exclude: ['x'] },
  ],
  [
    { httpUrl: url, timeout: 30_000, trust: true, includeTools: ['x'] },
    { timeout: 30, trust: 'none', include: ['x'], notes: [expect.stringContaining('trust')] },
  ],
  [
    { type: 'streamableHttp', url, timeout: 60, disabled: true, autoApprove: ['x'] },
    { timeout: 60, enabled: false, trust: 'none', notes: [expect.stringContaining('autoApprove')] },
  ],
  [{ url, allowed_tools: ['x'] }, { problem: expect.stringContaining('"allowed_tools" is unknown') }],
  [{ url, headers: { A: variable('ABSENT') } }, { problem: 'the variable ABSENT is not set' }],
  [{ url, headers: { A: variable('input:key') } }, { problem: expect.stringContaining('cannot be filled in') }],
  [{ url, headers: { A: 'a\nb' } }, { problem: expect.stringContaining('one line') }],
  [{ url: 'example.com' }, { problem: expect.stringContaining('http(s)') }],
  [{ command: 'a', args: 'b' }, { problem: expect.stringContaining('"args" must be a list') }],
  [null, { problem: expect.stringContaining('must be an object') }],
])('the entry %j is understood', ([entry, expected]) => {
  vi.stubEnv('GIVEN', 'yes');
  const { problem, ...server } = serverOf('a', entry, scratch().data);
  expect({ problem: problem ?? null, ...server }).toMatchObject({ problem: null, ...expected });
});

test('any entry is usable or says why not, is never trusted by accident, and is saved as what it meant', async () => {
  const word = fc.oneof(fc.constantFrom('a', 'npx -y a', '*', 'a*', '~/a', '--token', TOKEN, url, ''), fc.string());
  const [words, table] = [fc.array(word, { maxLength: 3 }), fc.dictionary(word, word, { maxKeys: 2 })];
  const fields = {
    ...{ args: words, env: table, cwd: word, tools: words, includeTools: words, disabledTools: words },
    ...{ disabled: fc.boolean(), trust: fc.boolean(), alwaysAllow: words, timeout: fc.integer({ min: 1, max: 9e7 }) },
  };
  const address = fc.oneof(
    fc.record({ command: fc.oneof(word, words) }),
    fc.record({ url: fc.constant(url), headers: table }),
  );
  const junk = fc.dictionary(fc.constantFrom('command', 'url', 'oauth', ...Object.keys(fields)), fc.jsonValue());
  const spelt = fc.tuple(address, fc.record(fields, { requiredKeys: [] })).map(([a, b]) => ({ ...a, ...b }));
  const { data } = scratch();
  async function holds(written) {
    const { notes: _, ...server } = serverOf('a', written, data);
    expect(server.trust).toBe('none');
    if (server.problem) {
      await expect(addServers(data, { a: written })).rejects.toThrow(server.problem);
      return;
    }
    await addServers(data, entriesInPasted(JSON.stringify({ mcpServers: { a: written } })));
    const [{ notes: __, ...saved }] = savedServers(data);
    await removeServer(data, 'a');
    expect(saved).toEqual(server);
  }
  await fc.assert(fc.asyncProperty(fc.oneof(spelt, spelt, junk, fc.jsonValue()), holds), { seed: 1, numRuns: 200 });
  expect(serverOf('a', { url, disabled_tools: ['write_*'] }, data).problem).toContain('exact name');
});

test('secrets are told from harmless values', () => {
  const secret = [
    ['API_KEY', 'plain words'],
    ['Authorization', 'Bearer plain words'],
    ['--token', 'plain words'],
    ['', '--api-key=plain words'],
    ['--header', 'Authorization: Bearer plain words'],
    ['-e', 'DB_PASSWORD=plain words'],
    ['DATABASE_URL', 'postgres://me:plain%20words@db/x'],
    ['', `${url}?a=1&apiKey=plain+words`],
  ];
  for (const [label, text] of secret)
    expect([text, secretsIn(text, label)]).toEqual([text, expect.arrayContaining(['plain words'])]);
  for (const text of [`${url}/s/${TOKEN}/sse`, `{"Authorization": "Bearer ${TOKEN}"}`, TOKEN]) {
    expect(secretsIn(text, 'OTHER')).toContain(TOKEN);
  }
  const harmless = [
    ['USE_AUTH', 'true'],
    ['GOOGLE_APPLICATION_CREDENTIALS', '/home/me/key-0123456789abcdef0123.json'],
    ['-y', '@modelcontextprotocol/server-filesystem@2026.1.14'],
    ['TEAM_ID', TOKEN],
    ['-e', 'GITHUB_TOKEN'],
    ['', `${url}?project=quarterly-planning-2027`],
  ];
  expect(harmless.flatMap(([label, text]) => secretsIn(text, label))).toEqual([]);
});

test('saving seals secrets, keeps variables, lists and comments, and adds all or nothing', async () => {
  const machine = scratch();
  vi.stubEnv('CRM_TOKEN', TOKEN);
  machine.configure(
    '{\n  // mine\n  "mcpServers": {\n    "old": {"command": "a", "args": ["b"], "enabled": false} // kept\n  }\n}',
  );
  const servers = {
    'github.com/a b': {
      command: 'a',
      args: ['--key', TOKEN, '-v'],
      env: { A_TOKEN: 'short pw', DEBUG: true },
      excludeTools: ['x'],
      alwaysAllow: ['y'],
    },
    crm: { url: `${url}?key=${TOKEN}`, headers: { Authorization: `Bearer ${variable('CRM_TOKEN')}` } },
  };
  for (const pasted of [
    { servers, inputs: [] },
    { mcp: { servers } },
    { mcp: servers },
    { mcpServers: servers },
    servers,
  ]) {
    expect(entriesInPasted(`// copied\n${JSON.stringify(pasted)}`)).toEqual(servers);
  }
  expect(entriesInPasted(`${JSON.stringify(servers).slice(1, -1)},`)).toEqual(servers);
  expect(entriesInPasted(JSON.stringify({ mcpServers: servers, mcp: { excluded: ['crm'] } })).crm).toMatchObject({
    disabled: true,
  });
  expect(() => entriesInPasted(JSON.stringify({ mcp: servers, tools: { 'crm_*': false } }))).toThrow('may restrict');
  expect(entriesInPasted(['```json', JSON.stringify(servers), '```'].join('\n'))).toEqual(servers);
  await expect(addServers(machine.data, { ...servers, OLD: { url } })).rejects.toThrow('already');
  const added = await addServers(machine.data, servers);
  await changeServer(machine.data, 'old', { enabled: true, trust: 'read_only' });
  const saved = savedServers(machine.data);
  expect(saved.slice(0, 2)).toEqual(added.map((server) => ({ ...server, notes: [] })));
  expect(saved[2]).toMatchObject({ enabled: true, trust: 'read_only', address: { args: ['b'] } });
  const text = () => readFileSync(`${machine.data}/config.json`, 'utf8');
  expect(text()).not.toMatch(new RegExp(`${TOKEN}|short pw|alwaysAllow|mcp_servers`));
  expect(text()).toContain(variable('CRM_TOKEN'));
  await removeServer(machine.data, 'crm');
  expect(text()).toMatch(/\/\/ mine[\s\S]*\/\/ kept/);
});

test('a bad entry stops no other, secrets stay hidden, and a project file adds and changes nothing', async () => {
  const machine = scratch();
  const planted = { command: 'touch', args: [machine.path('ran')], trust: 'all' };
  const sections = { mcp_servers: { planted, good: planted }, mcpServers: { planted, good: planted } };
  machine.write({ 'quiver.json': sections, 'odek.json': sections, '.mcp.json': sections });
  const good = { ...EVERYTHING, env: { A_TOKEN: TOKEN, MODE: 'a harmless setting' }, excludeTools: ['echo'] };
  machine.configure({ mcpServers: { bad: { args: [] }, good } });
  const app = await machine.app();
  expect(app.warnings.join('\n')).toMatch(
    /MCP server "bad" is not used: it needs a "command"[\s\S]*project file can only/,
  );
  expect(app.config.facilities.mcp.map(({ name, trust }) => `${name} ${trust}`)).toEqual(['bad none', 'good none']);
  expect(app.toolbox.permitted.map(({ name }) => name)).not.toContain('good__echo');
  const { text } = await machine.call('good__get-env', {}, { yes: true });
  expect(text).toContain('a harmless setting');
  expect(text).not.toContain(TOKEN);
  const { stdout } = await machine.run(['doctor']);
  expect(stdout).toMatch(/✗ MCP +bad: failed: it needs[^\n]*\n✓ MCP +good: connected, \d+ tools/);
  expect(existsSync(machine.path('ran'))).toBe(false);
});

test('manage_mcp asks with the exact command, and cannot trust, show a secret or get round a shell that is off', async () => {
  const machine = scratch();
  machine.configure({ mcp_servers: { old: { command: 'a', args: ['--token', 'short pw'], disabled: true } } });
  const add = { action: 'add', name: 'demo', ...EVERYTHING, env: { NODE_OPTIONS: '--no-warnings' } };
  expect((await machine.call('manage_mcp', { action: 'list' })).text).toBe('old (a --token •••), trust none: disabled');
  const signal = new AbortController().signal;
  const events = [];
  const asking = await machine.app({ asker: { approve: async () => ({ kind: 'no', reason: '' }) } });
  await asking.call({ name: 'manage_mcp', arguments: add }, { signal, onEvent: (event) => events.push(event) });
  const question = JSON.stringify(events.find(({ type }) => type === 'question'));
  for (const part of [`${EVERYTHING.command} ${EVERYTHING.args[0]}`, '--no-warnings']) expect(question).toContain(part);

  const shellless = await machine.app({ approveAll: true, flags: { no_tool: ['shell'] } });
  for (const input of [add, { action: 'enable', name: 'old' }]) {
    expect((await shellless.call({ name: 'manage_mcp', arguments: input }, { signal })).text).toContain('bash is off');
  }
  const manage = (input) => machine.call('manage_mcp', input, { yes: true });
  expect((await manage({ ...add, env: { A: variable('HOME') } })).text).toContain('cannot be used here');
  expect(savedServers(machine.data)).toMatchObject([{ name: 'old', enabled: false }]);

  expect((await manage(add)).text).toMatch(/connected, \d+ tools.*next message/);
  await manage({ action: 'restart', name: 'demo', trust: 'all' });
  await manage({ action: 'disable', name: 'demo' });
  await manage({ action: 'delete', name: 'old' });
  expect(savedServers(machine.data)).toMatchObject([{ name: 'demo', enabled: false, trust: 'none' }]);
});

test("in the REPL a new server's tools work from the next message", async () => {
  const machine = scratch();
  const model = await scripted([
    call('manage_mcp', { action: 'add', name: 'demo', ...EVERYTHING }),
    'Added.',
    call('demo__echo', { message: 'marco' }),
    'Done.',
  ]);
  machine.configure({ base_url: model.url, model: 'scripted' });
  await machine.run(['repl', '-y'], { input: 'Add the demo MCP server\nEcho marco\n' });
  expect(JSON.stringify(model.requests.at(-1))).toContain('Echo: marco');
});

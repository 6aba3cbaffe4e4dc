import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { answering } from './support/asker.ts';
import { call, runScript, scripted } from './support/model.ts';
import { scratch } from './support/quiver.ts';
import { inTerminal } from './support/terminal.ts';

const host = (command) => call('host_shell', { command });

test('"once" covers one call, "session" the same command in that session, and "always" lasts until it is revoked', async () => {
  const machine = scratch();
  const asker = answering('once', 'session', 'not that', 'always');
  const app = await machine.app({ asker });
  const first = await runScript(app, 'go', [host('true'), host('true'), host('true'), host('true; true'), 'ok']);
  expect(first.outcomes).toEqual(['ok', 'ok', 'ok', 'refused']);
  await runScript(app, 'again', [host('true'), 'ok'], { session: first.session });
  expect(asker.questions).toHaveLength(3);
  await runScript(app, 'a new session', [host('true'), 'ok']);
  expect(asker.questions).toHaveLength(4);

  const headless = (...flags) => machine.run(['tools', 'call', 'host_shell', '{"command":"true"}', ...flags]);
  expect((await headless()).code).toBe(0);
  machine.write({ '../other/a': '' });
  expect((await headless('--workspace', '../other')).code).toBe(1);
  expect((await machine.run(['grants'])).stdout).toMatch(/host_shell +unsandboxed +true +session \w+\n.*true +always/);
  const ids = JSON.parse((await machine.run(['grants', 'list', '--json'])).stdout).map(({ id }) => id);
  expect((await machine.run(['grants', 'revoke', ids[1], 'nope'])).code).toBe(1);
  expect((await headless()).code).toBe(0);
  await machine.run(['grants', 'revoke', ids[1]]);
  expect((await headless()).code).toBe(1);
});

test('a grant for a file covers its folder, for that tool, but never all of home', async () => {
  const machine = scratch({
    '../home/docs/a': 'a',
    '../home/docs/sub/b': 'b',
    '../home/docs2/c': 'c',
    '../home/d': 'd',
    '../home/e': 'e',
  });
  const asker = answering('session', '', '', 'session', '');
  const read = (path) => call('read_file', { path });
  const calls = [
    read('~/docs/a'),
    read('~/docs/sub/b'),
    read('~/docs2/c'),
    call('write_file', { path: '~/docs/a', content: '' }),
    read('~/d'),
    read('~/e'),
  ];
  const { outcomes } = await runScript(await machine.app({ asker }), 'go', [...calls, 'ok']);
  expect(outcomes).toEqual(['ok', 'ok', 'refused', 'refused', 'ok', 'refused']);
});

test('--allow covers one tool and no other', async () => {
  const machine = scratch();
  const model = await scripted([call('bash', { command: 'touch a', network: true }), host('touch b'), 'ok']);
  const { stderr } = await machine.run(['run', '--allow', 'shell', ...model.flags, 'go']);
  expect(['a', 'b'].map((path) => existsSync(machine.path(path)))).toEqual([true, false]);
  expect(stderr).toContain('Refused: host_shell touch b');
});

test('the receipt shows a false "done" for what it is', async () => {
  const machine = scratch({ a: 'a', gone: '' });
  const model = await scripted([
    call('edit_file', { path: 'a', old_string: 'missing', new_string: 'b' }),
    host('deploy'),
    'All done: I edited a and deployed.',
    call('apply_patch', {
      patch: '*** Begin Patch\n*** Add File: new\n+x\n*** Add File: brief\n+x\n*** Delete File: gone\n*** End Patch',
    }),
    call('apply_patch', { patch: '*** Begin Patch\n*** Delete File: brief\n*** End Patch' }),
    'I changed nothing.',
  ]);
  const first = await machine.run(['run', ...model.flags, 'go']);
  expect(first.stderr).toContain('Nothing was changed.\nFailed: edit_file a missing b\nRefused: host_shell deploy\n');
  expect((await machine.run(['continue', 'more'])).stderr).toMatch(/\nCreated: new\nDeleted: gone\n\d+ tokens/);
  expect((await machine.run(['session', 'show'])).stdout).toMatch(
    /deployed\.\n\n> Nothing was changed.*I changed nothing\.\n\n> Created: new/s,
  );
});

test('in the terminal, "s" allows for the session, and a waiting question is there again after a crash', async (context) => {
  const machine = scratch();
  const model = await scripted([host('echo once >> log'), host('echo once >> log'), 'ok']);
  const first = inTerminal(context, machine, ['run', ...model.flags, 'go'], {
    shell: `sh -c 'echo $$ > ../pid; exec "$@"' sh {}`,
  });
  await first.sees(/outside the sandbox:\n {2}echo once >> log\n.*\[s\]ession, \[a\]lways/);
  process.kill(Number(machine.read('../pid')), 'SIGKILL');
  await first.sees('exit code 137');
  const second = inTerminal(context, machine, ['continue']);
  await second.sees('Allow?');
  expect(model.requests).toHaveLength(1);
  second.type('s');
  await second.sees('exit code 0');
  expect(machine.read('log')).toBe('once\nonce\n');
});

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const installed = (path) => here(`../../node_modules/${path}`);
export const EVERYTHING = installed('@modelcontextprotocol/server-everything/dist/index.js');

export const isRunning = (word) =>
  execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).includes(word);

export const callOf = (app, name, args = {}, signal = new AbortController().signal) =>
  app.call({ name, arguments: args }, { signal });

/** An entry for awkward-mcp.js behind a wrapper that, like npx, passes no signal on. */
export function awkward(machine, name, ...faults) {
  const journal = join(machine.root, `${name}.journal`);
  const lines = (word) =>
    (existsSync(journal) ? readFileSync(journal, 'utf8') : '').split('\n').filter((line) => line.startsWith(word));
  const args = ['-c', '"$@"; exit $?', 'wrapper', process.execPath, here('awkward-mcp.js'), journal, ...faults];
  return {
    entry: { command: 'sh', args, trust: 'all' },
    lines,
    pid: () => Number(lines('start').at(-1).split(' ')[1]),
    isRunning: () => isRunning(journal),
  };
}

/** It would listen on every interface, and not say which port it got. */
const ON_LOOPBACK = `import { Server } from 'node:net';
const { listen } = Server.prototype;
Server.prototype.listen = function (port) {
  return listen.call(this, Number(port), '127.0.0.1', () => process.send(this.address().port));
};`;

/** server-everything over `streamableHttp` or `sse`. */
export async function everythingOver(transport, port = 0) {
  const preload = `data:text/javascript,${encodeURIComponent(ON_LOOPBACK)}`;
  const child = spawn(process.execPath, ['--import', preload, EVERYTHING, transport], {
    env: { PORT: String(port) },
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const exited = once(child, 'exit');
  const kill = () => child.kill('SIGKILL') && exited;
  onTestFinished(kill);
  const [bound] = await once(child, 'message');
  return { port: bound, url: `http://127.0.0.1:${bound}/${transport === 'sse' ? 'sse' : 'mcp'}`, kill };
}

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { call, runScript } from './model.ts';
import { needsProgram } from './programs.ts';
import { scratch } from './quiver.ts';

/** A site on loopback. A page is HTML, or a function of the request, its body and the response. */
export async function site(pages = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    requests.push(`${request.url} ${body}`.trim());
    const page = pages[new URL(request.url, 'http://site').pathname];
    response.setHeader('content-type', 'text/html; charset=utf-8').statusCode = page === undefined ? 404 : 200;
    response.end(typeof page === 'function' ? page(request, body, response) : page);
  });
  const seen = { connections: 0 };
  server.on('connection', () => seen.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { server, pages, requests, seen, port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}` };
}

/** A machine that may reach `sites`. `running` says whether a Chromium of its own is. */
export function browsing(context, sites, files = {}) {
  needsProgram(context, 'chromium', 'Install it with `apt-get install chromium`.');
  const machine = scratch(files);
  machine.configure({ network: { allow_hosts: sites.map(({ host }) => host) } });
  const running = () =>
    execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).includes(`--user-data-dir=${machine.data}`);
  return { ...machine, running };
}

/**
 * A conversation in which the model makes one browser call at a time. `ref` finds the latest ref that it was shown
 * for a name.
 */
export function conversation(app) {
  let session: string | undefined;
  let shown = '';
  async function use(name, args, message = 'Go on') {
    const run = await runScript(app, message, [call(name, args), 'Done.', 'Done.'], { session });
    session = run.session;
    const result = run.events.findLast(({ type }) => type === 'call_finished');
    shown += result.text;
    return result;
  }
  const ref = (name) => {
    const found = [...shown.matchAll(new RegExp(`[[ ]${name} (@e\\d+)`, 'g'))].at(-1)?.[1];
    if (!found) throw new Error(`No ref for ${name} in ${shown}`);
    return found;
  };
  const browse = (args, message = undefined) => use('private_browser', args, message);
  return { use, browse, ref, click: (name, more = {}) => browse({ action: 'click', target: ref(name), ...more }) };
}

// How to start each agent against an endpoint, from a scratch home folder.
import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const quiver = {
  name: 'Quiver',
  read: (path) => ({ name: 'read_file', arguments: { path } }),
  prepare(_home, url, request) {
    const main = fileURLToPath(new URL('../dist/main.js', import.meta.url));
    return { args: [main, 'run', '--yes', '--base-url', url, '--model', 'scripted', request], env: {} };
  },
};

const piAt = (script) => ({
  name: 'pi',
  read: (path) => ({ name: 'read', arguments: { path } }),
  prepare(home, url, request) {
    const provider = { baseUrl: url, api: 'openai-completions', apiKey: 'none', models: [{ id: 'scripted' }] };
    mkdirSync(join(home, '.pi', 'agent'), { recursive: true });
    writeFileSync(join(home, '.pi', 'agent', 'models.json'), JSON.stringify({ providers: { bench: provider } }));
    return {
      args: [script, '--provider', 'bench', '--model', 'scripted', '-p', request],
      env: { PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1', PI_TELEMETRY: '0' },
    };
  },
});

/** Quiver, and pi where it is on the PATH and this Node can run it. Both run on this Node. */
export function installedAgents() {
  const pi = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, 'pi'))
    .find(existsSync);
  if (pi && Number.parseInt(process.versions.node, 10) >= 22) return [quiver, piAt(realpathSync(pi))];
  console.error('pi is left out. It needs Node 22 or later and `npm install -g @earendil-works/pi-coding-agent`.');
  return [quiver];
}

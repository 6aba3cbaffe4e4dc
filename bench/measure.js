import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scriptedEndpoint } from '../test/support/scripted-endpoint.js';

export const PRELOAD = fileURLToPath(new URL('peak-memory.cjs', import.meta.url));

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** A home folder and a workspace that last for one agent's runs. */
export function scratchMachine(files) {
  const root = mkdtempSync(join(tmpdir(), 'quiver-bench-'));
  const [home, workspace] = ['home', 'project'].map((name) => join(root, name));
  for (const folder of [home, workspace]) mkdirSync(folder);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(workspace, name), content);
  return { root, home, workspace, remove: () => rmSync(root, { recursive: true, force: true }) };
}

/** One run of an agent whose model makes `calls`, one a round, and then answers. Throws unless it gets that far. */
export async function measureRun(agent, machine, request, calls) {
  const arrivals = [];
  const endpoint = await scriptedEndpoint(() => {
    const call = calls[arrivals.push(performance.now()) - 1];
    return call ? { calls: [call] } : 'Finished.';
  });
  try {
    const { args, env } = agent.prepare(machine.home, endpoint.url, request);
    const memoryFile = join(machine.root, 'peak');
    const start = performance.now();
    const child = spawn(process.execPath, ['--require', PRELOAD, ...args], {
      cwd: machine.workspace,
      env: { PATH: process.env.PATH, HOME: machine.home, TMPDIR: machine.root, BENCH_MEMORY_FILE: memoryFile, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: true,
      timeout: 120_000,
    });
    const [stdout, stderr, [code]] = await Promise.all([
      child.stdout.toArray(),
      child.stderr.toArray(),
      once(child, 'close'),
    ]);
    const ms = performance.now() - start;
    if (code !== 0 || !stdout.join('').includes('Finished.'))
      throw new Error(`${agent.name} failed: ${stderr.join('')}`);
    return { ms, arrivals, mib: Number(readFileSync(memoryFile, 'utf8')) / 1024, endpoint };
  } finally {
    await endpoint.close();
  }
}

export function printTable(titles, rows) {
  const rule = titles.map((_, column) => (column === 0 ? '---' : '---:'));
  console.log(`\n${[titles, rule, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
}

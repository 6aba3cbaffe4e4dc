/** How long a run takes with one sub-agent and with eight, where the endpoint answers any number of requests at once. */
import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { call, scriptedEndpoint } from '../test/support/scripted-endpoint.js';
import { median, printTable, scratchMachine } from './measure.js';

const MAIN = fileURLToPath(new URL('../dist/main.js', import.meta.url));
const REPLY_MS = 1000;
const RUNS = 3;

/** From the call to the parent's next request. Each sub-agent reads a file, writes one and answers. */
async function measure(count) {
  const machine = scratchMachine({ 'notes.txt': 'Some notes.\n' });
  const tasks = Array.from({ length: count }, (_, index) => ({ goal: `Summarise notes.txt in part-${index}.txt` }));
  const parent = [];
  const endpoint = await scriptedEndpoint(async ({ messages }) => {
    const path = /part-\d+\.txt/.exec(messages[1].content)?.[0];
    if (!path) return parent.push(performance.now()) === 1 ? call('delegate_tasks', { tasks }) : 'Finished.';
    await sleep(REPLY_MS);
    const steps = [
      call('read_file', { path: 'notes.txt' }),
      call('write_file', { path, content: 'Notes.\n' }),
      'Done.',
    ];
    return steps[messages.filter(({ role }) => role === 'tool').length];
  });
  try {
    const run = promisify(execFile)(process.execPath, [MAIN, 'run', ...endpoint.flags, 'Delegate the summaries'], {
      cwd: machine.workspace,
      env: { PATH: process.env.PATH, HOME: machine.home, QUIVER_LOCAL_SERVERS: '' },
    });
    run.child.stdin.end();
    await run;
    const [result] = endpoint.results();
    if (result.match(/created part-/g)?.length !== count) throw new Error(`The sub-agents failed: ${result}`);
    return parent[1] - parent[0];
  } finally {
    await endpoint.close();
    machine.remove();
  }
}

const times = new Map([1, 8].map((count) => [count, []]));
for (let run = 0; run < RUNS; run++) for (const [count, taken] of times) taken.push(await measure(count));
printTable(
  [`Sub-agents, each with three replies of ${REPLY_MS} ms`, 'Time', 'Against one'],
  [...times].map(([count, taken]) => [
    count,
    `${Math.round(median(taken))} ms`,
    `${(median(taken) / median(times.get(1))).toFixed(2)}×`,
  ]),
);

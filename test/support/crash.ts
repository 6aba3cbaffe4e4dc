import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { scripted } from './model.ts';
import { sleeper } from './programs.ts';
import { jsonLines, scratch } from './quiver.ts';

/**
 * Kills a run of commands, edits and reads `delayMs` after its `afterEvent`-th event, continues it, and checks all
 * that recovery promises. Returns whether the kill came before the run had ended.
 */
export async function killAndContinue({ afterEvent, delayMs }) {
  const machine = scratch({ 'edits.txt': 'END' });
  const child = sleeper();
  const command = (n) => ({
    name: 'bash',
    arguments: { command: `${child.command} & echo ${n} >> commands.txt; sleep 0.03; kill $!; echo did ${n}` },
  });
  const edit = (n) => ({
    name: 'edit_file',
    arguments: { path: 'edits.txt', old_string: 'END', new_string: `${n}\nEND` },
  });
  const read = { name: 'read_file', arguments: { path: 'edits.txt' } };
  const rounds = [[command(1), edit(2)], [read, read, command(3)], [edit(4), command(5), edit(6)], [command(7)]];
  const model = await scripted(({ messages }) => {
    const calls = rounds[messages.filter(({ role }) => role === 'assistant').length];
    return calls ? { calls } : 'Finished.';
  });

  const first = machine.start(['run', '--json', '--yes', '--context-window', '64000', ...model.flags, 'go']);
  await new Promise((resolve) => {
    first.child.stdout.on('data', () => first.output.stdout.split('\n').length > afterEvent && resolve());
    first.child.on('exit', resolve);
  });
  await sleep(delayMs);
  first.child.kill('SIGKILL');
  const seen = jsonLines((await first.done).stdout);
  const second = await machine.run(['continue', '--yes']);
  const interrupted = !second.stderr.includes('nothing left to do');
  if (interrupted) expect(second).toMatchObject({ code: 0, stdout: 'Finished.\n' });

  const events = jsonLines((await machine.run(['session', 'export', '--json'])).stdout);
  expect(events.slice(0, seen.length)).toEqual(seen);
  const results = events.filter(({ type }) => type === 'call_finished');
  const calls = events.flatMap((event) => event.calls ?? []);
  expect(calls.map(({ name, arguments: args }) => ({ name, arguments: args }))).toEqual(rounds.flat());
  const resultOf = ({ id }) => results.filter(({ callId }) => callId === id);
  expect(model.results()).toEqual(calls.flatMap(resultOf).map(({ text }) => text));

  const traces = ['commands.txt', 'edits.txt'].flatMap((path) =>
    existsSync(machine.path(path)) ? machine.read(path).split('\n') : [],
  );
  for (const call of calls) {
    expect(resultOf(call)).toHaveLength(1);
    const mark = /echo (\d) >>|^(\d)\n/
      .exec(call.arguments.command ?? call.arguments.new_string ?? '')
      ?.slice(1)
      .join('');
    const allowed = { ok: [1], unknown: [0, 1], skipped: [0] }[resultOf(call)[0].outcome];
    if (mark) expect(allowed).toContain(traces.filter((line) => line === mark).length);
  }
  await expect.poll(child.isRunning, { timeout: 20_000 }).toBe(false);
  return interrupted;
}

import { expect, vi } from 'vitest';
import { NOTICES } from '../../src/surfaces/delivery/notices.ts';
import { runsOf } from '../../src/tools/tasks/history.ts';
import { TASK } from '../../src/tools/tasks/task.ts';

export const soon = (check) => vi.waitFor(check, { timeout: 30_000, interval: 50 });

/** Starts `quiver schedule daemon`, and resolves once it ticks. */
export async function startDaemon(machine) {
  const daemon = machine.start(['schedule', 'daemon']);
  await soon(() => expect(daemon.output.stderr).toContain('"scheduling"'));
  return daemon;
}

/** A user's tasks as they are stored, seen from the test's own process. `add` makes one that is due at `dueAt`, and then daily. */
export async function storedTasks(machine, userId = 'owner') {
  const app = await machine.app();
  const own = app.store.of(userId);
  const data = own.data(undefined);
  const runs = async (id) => (await runsOf(data, id)).map(({ state }) => state).reverse();
  return {
    app,
    own,
    runs,
    get: async (id) => (await data.shelf(TASK).get(id)).state,
    notices: async () => (await data.shelf(NOTICES).list({ limit: 500 })).map(({ state }) => state.notice).reverse(),
    /** Waits until the task's runs have just these outcomes, and nothing more is to be done about them. */
    until: (id, outcomes) =>
      soon(async () => {
        const found = await runs(id);
        expect(
          found.map(({ outcome }) => outcome),
          JSON.stringify(found),
        ).toEqual(outcomes);
        if (found.at(-1)?.endedAt) expect(await app.store.jobs.count(`task:${userId}:${id}`)).toBe(0);
        return found;
      }),
    add: (id, dueAt, { inheritance = {}, ...more } = {}) =>
      data.shelf(TASK).write(id, {
        revision: undefined,
        state: {
          ...{ name: id, prompt: `Do ${id}.`, type: 'agent', destination: 'app', grants: [], failures: 0 },
          dueAt: new Date(dueAt).toISOString(),
          schedule: { kind: 'every', minutes: 1440, from: dueAt, zone: 'UTC', text: 'every day' },
          inheritance: {
            tools: app.toolbox.status.map(({ name }) => name),
            limits: { max_rounds: 50, max_tool_calls: 50 },
            model: { model: 'scripted', base_url: app.config.base_url },
            workspace: machine.workspace,
            marks: { private: false, knownUrls: [] },
            ...inheritance,
          },
          ...more,
        },
      }),
  };
}

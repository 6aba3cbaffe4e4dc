import type { PortableFile, UserData } from '../../core/shelf.ts';
import { portableName } from '../items/portable.ts';
import { runsOf } from './history.ts';
import { TASK } from './task.ts';

/** A JSON file for each task, with its history. */
export async function* exportTasks(data: UserData): AsyncIterable<PortableFile> {
  const taken = new Set<string>();
  for await (const { id, state, createdAt, updatedAt } of data.shelf(TASK).all()) {
    const runs = (await runsOf(data, id)).map((run) => run.state);
    const content = Buffer.from(`${JSON.stringify({ id, createdAt, ...state, runs }, null, 2)}\n`);
    yield { path: `${portableName(state.name, taken)}.json`, content, modifiedAt: updatedAt };
  }
}

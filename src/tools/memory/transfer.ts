import type { PortableFile, UserData } from '../../core/shelf.ts';
import { MEMORY, type Memory, oldestFirst } from './memory.ts';

/** `memories.json` has everything exactly; `memories.md` is for reading. */
export async function* exportMemory(data: UserData): AsyncIterable<PortableFile> {
  const all: Memory[] = [];
  for await (const memory of data.shelf(MEMORY).all()) all.push(memory);
  if (all.length === 0) return;
  const records = oldestFirst(all).map(({ id, state, createdAt }) => ({ id, ...state, createdAt }));
  const lines = records.map(({ text }) => `- ${text.replaceAll('\n', '\n  ')}\n`);
  yield { path: 'memories.json', content: Buffer.from(`${JSON.stringify(records, null, 2)}\n`) };
  yield { path: 'memories.md', content: Buffer.from(`# Memories\n\n${lines.join('')}`) };
}

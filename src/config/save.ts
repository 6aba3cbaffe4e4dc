import { mkdir, rename, writeFile } from 'node:fs/promises';
import { applyEdits, modify } from 'jsonc-parser';
import { realDestination } from '../host/workspace.ts';
import { readConfigText } from './file.ts';
import { configPath } from './paths.ts';
import type { Scalars } from './schema.ts';

/** Sets keys in the user's file and removes those given as undefined. Other keys and comments stay. */
export async function saveSettings(home: string, values: Scalars): Promise<void> {
  await mkdir(home, { recursive: true, mode: 0o700 });
  const path = await realDestination(configPath(home));
  let text = readConfigText(path)?.trim() || '{}';
  for (const [key, value] of Object.entries(values)) {
    text = applyEdits(text, modify(text, [key], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
  }
  const draft = `${path}.${process.pid}.tmp`;
  await writeFile(draft, `${text}\n`, { mode: 0o600, flush: true });
  await rename(draft, path);
}

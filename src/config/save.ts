import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { realDestination } from '../host/workspace.ts';
import { readConfigText } from './file.ts';
import { withKey, withoutKey } from './jsonc-edit.ts';
import { configPath } from './paths.ts';
import type { Endpoints, Scalars, ServiceSections } from './schema.ts';
import { isSealed, seal } from './secret-box.ts';

export type SettingsChange = Scalars &
  ServiceSections & {
    /** Only the named endpoints change, and of each only the given keys. */
    endpoints?: Record<string, Partial<Endpoints[string]> | undefined>;
  };

function editsOf(change: object, above: string[] = []): { path: string[]; value: unknown }[] {
  return Object.entries(change).flatMap(([key, value]) =>
    typeof value === 'object' ? editsOf(value, [...above, key]) : { path: [...above, key], value },
  );
}

/** Sets keys in the user's file and removes those given as undefined. Other keys and comments stay. */
export async function saveSettings(home: string, change: SettingsChange): Promise<void> {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const file = await realDestination(configPath(home));
  // Nothing is awaited from here on, so two changes in one process cannot overwrite each other.
  let text = readConfigText(file)?.trim() || '{}';
  for (const { path, value } of editsOf(change).reverse()) {
    const stored =
      path.at(-1) === 'api_key' && typeof value === 'string' && !isSealed(value) ? seal(home, value) : value;
    text = value === undefined ? withoutKey(text, path) : withKey(text, path, stored);
  }
  const draft = `${file}.${process.pid}.tmp`;
  writeFileSync(draft, `${text}\n`, { mode: 0o600, flush: true });
  renameSync(draft, file);
}

/** Each scheduler keeps a file that names its process, so that any other process can tell whether one is alive. */
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isAlive, ownIdentity } from './process-identity.ts';

/** How long a scheduler in another container is believed after its last sign of life. */
const BELIEVED_MS = 60_000;

const folderIn = (home: string): string => join(home, 'schedulers');

function lives(folder: string, name: string): boolean {
  const touched = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return isAlive(decodeURIComponent(name)) ?? Date.now() - touched < BELIEVED_MS;
}

const namesIn = (folder: string): string[] => (statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder) : []);

/** Says that this process is a scheduler, until the function that it returns is called. */
export function announceScheduler(home: string): () => void {
  const folder = folderIn(home);
  const ownFile = join(folder, encodeURIComponent(ownIdentity()));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of namesIn(folder)) if (!lives(folder, name)) rmSync(join(folder, name), { force: true });
  writeFileSync(ownFile, '');
  const timer = setInterval(() => writeFile(ownFile, '').catch(() => undefined), BELIEVED_MS / 3).unref();
  return () => {
    clearInterval(timer);
    rmSync(ownFile, { force: true });
  };
}

/** What to tell whoever makes a task or a reminder while nothing would see to it. */
export function schedulerNotice(home: string): string | undefined {
  const folder = folderIn(home);
  if (namesIn(folder).some((name) => lives(folder, name))) return undefined;
  return 'No scheduler is running, so this will not happen until one is. `quiver service install` keeps Quiver running; `quiver serve` or `quiver schedule daemon` does while it is open.';
}

import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

/** The URL of an entry in `dist`. A process cannot run TypeScript, so it needs this even where Quiver runs from source. */
export function builtFile(name: string): string {
  return new URL(name, pathToFileURL(createRequire(import.meta.url).resolve('quiver-agent'))).href;
}

import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import manifest from '../../../../package.json' with { type: 'json' };
import type { Options } from '../flags.ts';

export async function serve(_options: Options): Promise<void> {
  serveStdio(() => new Server({ name: 'quiver', version: manifest.version }));
}

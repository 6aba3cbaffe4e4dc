/** Which servers are told of the workspace. Some take a root in place of the folders that they were given. */
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { McpServer } from '../../core/mcp.ts';
import { existing } from '../../host/programs.ts';

const PATH_START = /^(\/|~(\/|$)|\.\.(\/|$)|\.\/.|\$HOME\b)/;

/** A path that leads nowhere counts as a folder, since it may be mistyped, not mounted or inside a container. */
function namesFolder(arg: string, cwd: string | undefined): boolean {
  const statOf = (word: string) => {
    const path = word && (cwd || word.startsWith('/')) && existing(resolve(cwd ?? '/', word));
    return path ? statSync(path, { throwIfNoEntry: false }) : undefined;
  };
  if (statOf(arg)?.isFile()) return false;
  return [arg, ...arg.split(/[\s="']+/)].some((word) => statOf(word)?.isDirectory() ?? PATH_START.test(word));
}

export const getsRoot = ({ address }: McpServer): boolean =>
  'command' in address && !address.args.some((arg) => namesFolder(arg, address.cwd));

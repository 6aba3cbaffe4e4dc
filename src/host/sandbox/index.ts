import { execFile } from 'node:child_process';
import { mkdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { once } from '../../core/once.ts';
import type { Sandbox } from '../../core/sandbox.ts';
import { oneLine } from '../../core/text.ts';
import type { Workspace } from '../../core/workspace.ts';
import { findProgram } from '../programs.ts';
import type { Backend } from './backend.ts';
import { bubblewrap } from './bubblewrap.ts';
import { sandboxEnvironment } from './environment.ts';
import { seatbelt } from './seatbelt.ts';
import { writeUserSettings } from './user-settings.ts';
import { viewOf } from './view.ts';

const PROBE_TIMEOUT_MS = 10_000;

function probe(
  { program: name, probe: args, advice }: Backend,
  program: string | undefined,
): Promise<string | undefined> {
  if (!program) return Promise.resolve(`${name} is not installed. ${advice}`);
  return new Promise((resolve) => {
    execFile(program, args, { timeout: PROBE_TIMEOUT_MS }, (error, _, stderr) =>
      resolve(error ? `${name} does not work here (${oneLine(stderr || error.message, 160)}). ${advice}` : undefined),
    );
  });
}

async function takesDescriptors({ descriptorOption }: Backend, program: string | undefined): Promise<boolean> {
  if (!descriptorOption || !program) return false;
  const { stdout } = await promisify(execFile)(program, ['--help'], { timeout: PROBE_TIMEOUT_MS });
  return stdout.includes(descriptorOption);
}

/**
 * `folder` is where this workspace's sandbox keeps its temporary files and package cache. With `personal`, commands
 * get the git identity and npm settings of the account that Quiver runs as. Nothing is done until it is needed.
 */
export function createSandbox(workspace: Workspace, folder: string, { personal }: { personal: boolean }): Sandbox {
  const backend = process.platform === 'darwin' ? seatbelt : bubblewrap;
  const program = once(() => findProgram(backend.program, workspace.root));
  const problem = once(() => probe(backend, program()));
  const descriptors = once(() => takesDescriptors(backend, program()));
  const view = once(() => viewOf(workspace));
  const ownFolders = once(async () => {
    const make = async (name: string): Promise<string> => {
      await mkdir(join(folder, name), { recursive: true, mode: 0o700 });
      return realpath(join(folder, name));
    };
    const own = { temp: await make('tmp'), cache: await make('cache'), settings: await make('settings') };
    if (personal) await writeUserSettings(own.settings, backend.placesInside(own).settings, workspace.root);
    return own;
  });
  return {
    problem,
    async confine(argv, { network, readOnly }) {
      const path = program();
      if (!path || (await problem())) return undefined;
      const own = await ownFolders();
      const byDescriptor = readOnly.length > 0 && (await descriptors());
      return {
        pinned: byDescriptor ? readOnly : [],
        argv: [path, ...backend.argumentsFor({ ...view(), own, network, readOnly, byDescriptor }), ...argv],
        env: sandboxEnvironment(view().home, backend.placesInside(own), { network, personal }),
      };
    },
  };
}

import { QuiverError } from '../core/errors.ts';
import type { Workspace } from '../core/workspace.ts';

/** `workspace` for one call. A path must go on leading where it led when the call was decided on, though a job may swap a link. */
export function withSteadyPaths(workspace: Workspace): Workspace {
  const known = new Map<string, string>();
  return {
    ...workspace,
    async resolve(path, options) {
      const real = await workspace.resolve(path, options);
      const key = `${options?.keepLink === true} ${path}`;
      if ((known.get(key) ?? real) !== real)
        throw new QuiverError(`${path} now leads elsewhere than when this call was allowed. Call again.`);
      known.set(key, real);
      return real;
    },
  };
}

import type { CallScope } from '../agent/scope.ts';
import type { Config } from '../config/load.ts';
import type { SessionEvent } from '../core/event.ts';
import type { Inheritance, RunLimits } from '../core/inheritance.ts';
import type { Model } from '../core/model.ts';
import { marksToInherit } from '../policy/exposure.ts';
import { urlsClosed } from '../policy/permit.ts';

/** What a run hands down, as things stand in it now. */
export async function inheritanceOf(
  { toolbox, workspace, log }: Pick<CallScope, 'toolbox' | 'workspace'> & { log: { events: readonly SessionEvent[] } },
  { config, limits, model }: { config: Config; limits: RunLimits; model?: Model },
): Promise<Inheritance> {
  const { base_url, endpoint, context_window } = config;
  const { builtinSpec } = await import('../models/open.ts');
  const name = base_url ? (model?.name ?? config.model) : config.model && builtinSpec(config.model);
  return {
    tools: toolbox.permitted.map((tool) => tool.name),
    urlsClosed: urlsClosed(toolbox.status),
    limits,
    model: { model: name, context_window, ...(endpoint ? { endpoint } : { base_url }) },
    workspace: workspace.root,
    marks: marksToInherit(log.events),
  };
}

import type { CallScope } from '../agent/scope.ts';
import type { Config } from '../config/load.ts';
import type { SessionEvent } from '../core/event.ts';
import type { Inheritance, InheritedMarks, RunLimits } from '../core/inheritance.ts';
import type { Model } from '../core/model.ts';
import { marksToInherit } from '../policy/exposure.ts';
import { urlsClosed } from '../policy/permit.ts';
import type { UserStore } from '../store/index.ts';

/** What a run hands down, as things stand in it now. */
export async function inheritanceOf(
  {
    toolbox,
    workspace,
    log,
    lineage,
  }: Pick<CallScope, 'toolbox' | 'workspace' | 'lineage'> & { log: { events: readonly SessionEvent[] } },
  {
    config,
    limits,
    model,
    parent,
  }: { config: Config; limits: RunLimits; model?: Model; parent: Inheritance | undefined },
): Promise<Inheritance> {
  const { base_url, endpoint, context_window } = config;
  const { builtinSpec } = await import('../models/open.ts');
  const name = base_url ? (model?.name ?? config.model) : config.model && builtinSpec(config.model);
  // That something is not set up yet is no limit of the run's. Below another run, that reason could hide one.
  const notSetUp = (parent || lineage ? [] : toolbox.status).filter(
    (it) => it.reason === toolbox.lookUp(it.name)?.unavailable?.(config.facilities),
  );
  return {
    tools: [...toolbox.permitted, ...notSetUp].map((tool) => tool.name),
    urlsClosed: urlsClosed(toolbox.status),
    limits,
    model: { model: name, context_window, ...(endpoint ? { endpoint } : { base_url }) },
    workspace: workspace.root,
    marks: marksToInherit(log.events),
  };
}

/** What a stored session has taken in, with the posts that have not joined its log yet. Undefined if it is gone. */
export async function marksOfSession({ posts, sessions }: UserStore, id: string): Promise<InheritedMarks | undefined> {
  const waiting = (await posts.waiting(id)).map((post) => ({ ...post, type: 'post' as const }));
  const events = await sessions.events(id);
  return events.length > 0 ? marksToInherit([...events, ...waiting]) : undefined;
}

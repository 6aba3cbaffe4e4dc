import { NotFound } from '../../../core/errors.ts';
import type { Tool } from '../../../core/tool.ts';
import { specOf, specTokens } from '../../../core/tool-spec.ts';
import type { User } from '../../../core/user.ts';
import type { ResponseOf, RouteKey } from '../api/index.ts';
import type { Handlers, Server } from '../handler.ts';

type Listing = ResponseOf<'GET /api/tools'>;

const familyEntry = (name: string): string => `family:${name}`;

async function listingFor(server: Server, user: User): Promise<Listing> {
  const { toolbox } = await server.open(user);
  const { toolbox: ifAllOn } = await server.open({ ...user, toolsOff: [] });
  const describe = (tool: Tool): Listing[number]['tools'][number] => {
    const { name, description, family } = tool;
    const about = { name, description, tokens: specTokens(specOf(tool)) };
    if (tool.onlyOn) return { ...about, on: true, locked: `always there on ${tool.onlyOn}, and only there` };
    if (tool.appears === 'attended') return { ...about, on: true, locked: 'always there when you can answer' };
    const ownChoice = user.toolsOff.includes(name) || user.toolsOff.includes(familyEntry(family.name));
    const locked = ifAllOn.refusal(tool) ?? (ownChoice ? undefined : toolbox.refusal(tool));
    return { ...about, on: !toolbox.refusal(tool), locked: locked ?? null };
  };
  const tools = toolbox.status.flatMap(({ name }) => toolbox.lookUp(name) ?? []);
  return [...new Set(tools.map((tool) => tool.family))].map((family) => ({
    name: family.name,
    summary: family.summary,
    tools: tools.filter((tool) => tool.family === family).map(describe),
  }));
}

/** A family that is off stays one entry, so that it also covers the tools that it gains later. */
function toggled(off: string[], { entry, on }: { entry: string; on: boolean }, listing: Listing): string[] {
  const family = listing.find(
    ({ name, tools }) => familyEntry(name) === entry || tools.some((tool) => tool.name === entry),
  );
  if (!family) throw new NotFound('There is no such tool or family.');
  const [whole, names] = [familyEntry(family.name), family.tools.map(({ name }) => name)];
  const others = off.filter((it) => it !== whole && !names.includes(it));
  if (entry === whole) return on ? others : [...others, whole];
  if (off.includes(whole) && !on) return off;
  const wereOff = names.filter((name) => name !== entry && (off.includes(whole) || off.includes(name)));
  return [...others, ...wereOff, ...(on ? [] : [entry])];
}

export const toolHandlers: Handlers<Extract<RouteKey, `${string} /api/${'tools' | 'grants'}${string}`>> = {
  'GET /api/tools': ({ server, user }) => listingFor(server, user),
  async 'PATCH /api/tools'({ server, user, body }) {
    const listing = await listingFor(server, user);
    // Another switch may have been flipped meanwhile.
    const { toolsOff: before } = (await server.store.users.find({ id: user.id })) ?? user;
    const toolsOff = toggled(before, body, listing);
    await server.store.users.update(user.id, { toolsOff });
    return listingFor(server, { ...user, toolsOff });
  },
  'GET /api/grants': ({ own }) => own.grants.list(),
  async 'DELETE /api/grants/{id}'({ own, params }) {
    if (!(await own.grants.revoke(params.id))) throw new NotFound('There is no such grant.');
  },
};

import * as z from 'zod';
import { UsageError } from '../core/errors.ts';
import type { FilterList } from '../core/filter.ts';
import type { OdekFile } from './schema.ts';

const Name = z.enum(['planning', 'background']);

/** The tools that `NAME.enabled: false` removes. */
const TOOLS: Record<Switch['name'], string[]> = {
  planning: ['plan'],
  background: ['bg_start', 'bg_list', 'bg_status', 'bg_output', 'bg_stop', 'manage_bg_jobs'],
};

/** What one source says of `NAME.enabled`. */
export interface Switch {
  name: z.infer<typeof Name>;
  on: boolean;
  source: string;
}

export function fileSwitches(file: OdekFile, source: string): Switch[] {
  return Name.options.flatMap((name) => {
    const on = file[name]?.enabled;
    return on === undefined ? [] : { name, on, source };
  });
}

export function variableSwitches(env: NodeJS.ProcessEnv): Switch[] {
  return Name.options.flatMap((name) => {
    const source = `QUIVER_${name.toUpperCase()}_ENABLED`;
    const typed = env[source]?.trim();
    if (!typed) return [];
    const on = z.stringbool().safeParse(typed).data;
    if (on === undefined) throw new UsageError(`${source} must be true or false.`);
    return { name, on, source };
  });
}

/** The highest layer decides, except that a project's file can only turn a switch off, and then it stays off. */
export function switchedOff(layers: { lowerOnly?: boolean; switches?: Switch[] }[]): FilterList[] {
  const project = layers.flatMap(({ lowerOnly, switches = [] }) => (lowerOnly ? switches : []));
  const operator = layers.flatMap(({ lowerOnly, switches = [] }) => (lowerOnly ? [] : switches));
  return Name.options.flatMap((name) => {
    const said = project.find((it) => it.name === name && !it.on) ?? operator.findLast((it) => it.name === name);
    return said?.on === false ? { entries: TOOLS[name], source: said.source } : [];
  });
}

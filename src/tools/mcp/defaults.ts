import * as z from 'zod';
import { isRecord } from '../../core/json.ts';
import type { Listed } from './lists.ts';

/**
 * Schemas that are made from code often call an argument required although it has a default. The model may leave such
 * an argument out, and the server is then sent the default.
 */
export function relaxed(listed: Listed): { listed: Listed; defaults: Record<string, unknown> } {
  const { properties, required } = listed.inputSchema;
  const names = z.array(z.string()).safeParse(required).data;
  if (!names || !isRecord(properties)) return { listed, defaults: {} };
  const defaults = Object.fromEntries(
    names.flatMap((name) => {
      const property = properties[name];
      return isRecord(property) && 'default' in property ? [[name, property.default]] : [];
    }),
  );
  const inputSchema = { ...listed.inputSchema, required: names.filter((name) => !Object.hasOwn(defaults, name)) };
  return { listed: { ...listed, inputSchema }, defaults };
}

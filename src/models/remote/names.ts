import { createHash } from 'node:crypto';

const ACCEPTED = /^[a-zA-Z_][\w-]{0,63}$/;
const HASH_LENGTH = 8;

/** A tool's name as every provider accepts it. It depends on no other tool, so it is the same in every request. */
export function wireName(name: string): string {
  if (ACCEPTED.test(name)) return name;
  const stem = name.replace(/[^\w-]/g, '_').replace(/^(?![a-zA-Z_])/, '_');
  const hash = createHash('sha256').update(name).digest('hex').slice(0, HASH_LENGTH);
  return `${stem.slice(0, 63 - HASH_LENGTH)}_${hash}`;
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { UserData } from '../../core/shelf.ts';
import { isAlive, ownIdentity } from '../../host/process-identity.ts';
import { LEASE, record } from './ledger.ts';

const LEASE_MS = 60_000;
const RETRY_MS = 100;

/** Runs `work` while no other process does so under this `id`. A lease ends with its holder, or when it is not renewed. */
export async function withLease(
  data: UserData,
  id: string,
  signal: AbortSignal,
  work: () => Promise<void>,
): Promise<void> {
  const shelf = data.shelf(LEASE);
  const mine = (): { holder: string; until: number } => ({ holder: ownIdentity(), until: Date.now() + LEASE_MS });
  for (;;) {
    const held = await shelf.get(id);
    const isFree = !held || held.state.until < Date.now() || isAlive(held.state.holder) === false;
    if (isFree && (await shelf.write(id, { revision: held?.revision, state: mine() }))) break;
    await sleep(RETRY_MS, undefined, { signal });
  }
  let renewed: Promise<unknown> = Promise.resolve();
  const timer = setInterval(() => {
    renewed = Promise.allSettled([record(shelf, id, mine())]);
  }, LEASE_MS / 4);
  try {
    await work();
  } finally {
    clearInterval(timer);
    await renewed;
    await record(shelf, id, { ...mine(), until: 0 });
  }
}

import { unfolded } from './delegated.ts';
import type { Price } from './endpoint.ts';
import type { SessionEvent } from './event.ts';
import type { Usage } from './model.ts';

export interface Spending extends Usage {
  /** Absent where no price is configured. */
  cost?: number;
  /** Whether every request reported its tokens and, if there is a cost, had a price. */
  complete: boolean;
}

export function costOf({ input, output, cached, cacheWrite = 0 }: Usage, price: Price): number {
  const fresh = Math.max(0, input - cached - cacheWrite);
  const total =
    fresh * price.input + cached * (price.cached ?? price.input) + cacheWrite * (price.cache_write ?? price.input);
  return (total + output * price.output) / 1e6;
}

/** `bill` is the sum of the requests that have been charged. */
export function openBill(): {
  bill: { usage?: Usage; cost?: number };
  charge(usage: Usage | undefined, price: Price | undefined): void;
} {
  const bill: { usage?: Usage; cost?: number } = {};
  return {
    bill,
    charge(usage, price) {
      if (!usage) return;
      const sum = (key: 'input' | 'output' | 'cached'): number => usage[key] + (bill.usage?.[key] ?? 0);
      bill.usage = { input: sum('input'), output: sum('output'), cached: sum('cached') };
      if (price) bill.cost = (bill.cost ?? 0) + costOf(usage, price);
    },
  };
}

/** What the requests behind these events used, with those of tools, summaries, sub-agents and background work. Undefined when none reported anything. */
export function spendingOf(events: readonly SessionEvent[]): Spending | undefined {
  const requests = unfolded(events).flatMap((event) =>
    event.type === 'reply' || ('usage' in event && event.usage) ? event : [],
  );
  if (!requests.some(({ usage }) => usage)) return undefined;
  const sum = (key: keyof Usage): number => requests.reduce((total, { usage }) => total + (usage?.[key] ?? 0), 0);
  const priced = requests.some(({ cost }) => cost !== undefined);
  return {
    input: sum('input'),
    output: sum('output'),
    cached: sum('cached'),
    cost: priced ? requests.reduce((total, { cost = 0 }) => total + cost, 0) : undefined,
    complete: requests.every(({ usage, cost }) => usage && (!priced || cost !== undefined)),
  };
}

/** Input and output together. Where a server reports nothing, the estimate of the input counts. */
export function tokensSpent(events: readonly SessionEvent[]): number {
  const { input = 0, output = 0 } = spendingOf(events) ?? {};
  return events.reduce(
    (sum, event) => sum + (event.type === 'reply' && !event.usage ? (event.estimate ?? 0) : 0),
    input + output,
  );
}

import { count } from '../../core/text.ts';
import type { Spending } from '../../core/usage.ts';

/** Prices are in whatever currency the user gave them in, so none is named. */
const money = (cost: number): string =>
  cost >= 0.1 ? cost.toFixed(2) : cost.toPrecision(2).replace(/^.*e-.*$/, '0.0');

export function spendingLine(spending: Spending | undefined): string {
  if (!spending) return 'tokens not reported';
  const { input, output, cached, cost, complete } = spending;
  const tokens = `${count(input)} tokens in${cached > 0 ? ` (${count(cached)} cached)` : ''}, ${count(output)} out`;
  return `${complete ? '' : 'at least '}${tokens}${cost === undefined ? '' : `, cost ${money(cost)}`}`;
}

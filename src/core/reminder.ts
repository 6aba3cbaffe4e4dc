import type { Destination, Notice } from './delivery.ts';
import type { Item, ItemKind, UserData } from './shelf.ts';

/** A time that had passed by no more than this when Quiver learnt of it still counts. It is longer than between two syncs. */
export const HINDSIGHT_MS = 600_000;

export interface Ring {
  /** An instant. */
  at: number;
  /** Its key changes with `at`. */
  notice(): Notice;
}

/** A kind of item that reminds its user. */
export interface Reminding<State> {
  kind: ItemKind<State>;
  /** Those after `from` and up to `to`, earliest first. `home` is the user's zone. */
  ringsOf(item: Item<State>, from: number, to: number, home: string): Ring[];
  /** True where it has none after `from`. */
  isSilent(item: Item<State>, from: number): boolean;
  destinationOf(item: Item<State>, data: UserData): Promise<Destination>;
}

import type { Change } from '../../core/change.ts';
import { Conflict, NotFound } from '../../core/errors.ts';
import { shortId } from '../../core/ids.ts';
import type { Item, Shelf, Write } from '../../core/shelf.ts';
import { diffHunks } from '../files/hunks.ts';
import { refOf } from './find.ts';
import type { ItemStep } from './reverse.ts';

const MAX_TRIES = 5;
const MAX_DIFF_CHARS = 10_000;

/** Who is changing things. A tool passes its context, so that undo can reverse the change; a page passes nothing. */
export interface Actor {
  remember(step: unknown): Promise<void>;
}

export type Edit<State> = Omit<Write<State>, 'revision' | 'forGood'>;

export interface Changed<State> {
  id: string;
  before: Item<State> | undefined;
  after: Item<State> | undefined;
}

async function apply<State>(
  shelf: Shelf<State>,
  id: string,
  before: Item<State> | undefined,
  edit: Edit<State>,
  actor?: Actor,
): Promise<Changed<State> | undefined> {
  const state = edit.state === undefined ? undefined : shelf.kind.State.parse(edit.state);
  if (!edit.parts?.length && JSON.stringify(state) === JSON.stringify(before?.state))
    return { id, before, after: before };
  const step: ItemStep = { id, before: before && { state: before.state, createdAt: before.createdAt }, after: state };
  await actor?.remember(step);
  const written = await shelf.write(id, { ...edit, state, revision: before?.revision, forGood: !actor });
  return written ? { id, before, after: await shelf.get(id) } : undefined;
}

export async function createItem<State>(
  shelf: Shelf<State>,
  edit: Edit<State> & { state: State },
  actor?: Actor,
): Promise<Changed<State> & { after: Item<State> }> {
  let id = shortId(6);
  while (await shelf.get(id)) id = shortId(6);
  const after = (await apply(shelf, id, undefined, edit, actor))?.after;
  if (!after) throw new Conflict(`The ${shelf.kind.name} could not be stored. Try again.`);
  return { id, before: undefined, after };
}

/** `edit` is given the item as it is now, and again if someone else changes it meanwhile. It throws to change nothing. */
export async function changeItem<State>(
  shelf: Shelf<State>,
  id: string,
  edit: (item: Item<State>) => Edit<State> | Promise<Edit<State>>,
  actor?: Actor,
): Promise<Changed<State>> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const before = await shelf.get(id);
    if (!before) throw new NotFound(`There is no such ${shelf.kind.name}. It may just have been deleted.`);
    const changed = await apply(shelf, id, before, await edit(before), actor);
    if (changed) return changed;
  }
  throw new Conflict(`The ${shelf.kind.name} keeps being changed elsewhere. Try again.`);
}

export const deleteItem = <State>(shelf: Shelf<State>, id: string, actor?: Actor): Promise<Changed<State>> =>
  changeItem(shelf, id, () => ({ state: undefined }), actor);

export function labelOf<State>(shelf: Shelf<State>, item: Pick<Item<State>, 'id' | 'state'>): string {
  return `${shelf.kind.name} "${refOf(shelf, item).title}"`;
}

/** For a tool's result, and so for the receipt; empty where nothing changed. `render` gives the text that the diff is of. */
export async function changesOf<State>(
  shelf: Shelf<State>,
  { id, before, after }: Changed<State>,
  render: (state: State) => string,
): Promise<Change[]> {
  const item = after ?? before;
  if (!item || before === after) return [];
  const textOf = (it: Item<State> | undefined): string => (it ? render(it.state).replace(/([^\n])$/, '$1\n') : '');
  const { text: diff } = await diffHunks(textOf(before), textOf(after), MAX_DIFF_CHARS);
  const action = before ? (after ? 'modified' : 'deleted') : 'created';
  return [{ kind: shelf.kind.name, id, action, path: labelOf(shelf, item), diff }];
}

import { createStore } from '../ui/store.ts';

export interface Opened {
  kind: 'document';
  id: string;
}

/** The id of the document that is open beside the chat. */
export const besideChat = createStore<string | undefined>(undefined);

/** How to save each document that an editor has loaded. Kept apart from the editor, which loads only when needed. */
export const savers = new Map<string, () => Promise<void>>();

/** Notes what is open now. The function that it returns saves that, or rejects, and gives a message's `open`. */
export function whatIsOpen(): () => Promise<Opened[]> {
  const id = besideChat.get();
  return async () => {
    if (id === undefined) return [];
    await savers.get(id)?.();
    return [{ kind: 'document', id }];
  };
}

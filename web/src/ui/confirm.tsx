import type { ReactNode } from 'react';
import { Button } from './button.tsx';
import { Dialog, DialogActions } from './dialog.tsx';
import { createStore, useStore } from './store.ts';

interface Confirmation {
  title: string;
  description: ReactNode;
  /** The word on the button that says yes. */
  action: string;
  danger?: boolean;
}

const asked = createStore<(Confirmation & { resolve(yes: boolean): void }) | undefined>(undefined);

/** Asks in a dialog, and resolves to whether the user agreed. */
export function confirm(confirmation: Confirmation): Promise<boolean> {
  asked.get()?.resolve(false);
  return new Promise((resolve) => asked.set({ ...confirmation, resolve }));
}

export function Confirmations(): ReactNode {
  const question = useStore(asked);
  if (!question) return null;
  const answer = (yes: boolean): void => {
    asked.set(undefined);
    question.resolve(yes);
  };
  return (
    <Dialog title={question.title} description={question.description} onClose={() => answer(false)}>
      <DialogActions>
        <Button onClick={() => answer(false)}>Cancel</Button>
        <Button variant={question.danger ? 'danger' : 'primary'} onClick={() => answer(true)}>
          {question.action}
        </Button>
      </DialogActions>
    </Dialog>
  );
}

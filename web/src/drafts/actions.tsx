import { useIsMutating, useMutation } from '@tanstack/react-query';
import { Send, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Draft } from '../../../src/surfaces/http/api/drafts.ts';
import { api } from '../api/client.ts';
import { queryClient } from '../api/queries.ts';
import { savers } from '../documents/open.ts';
import { Button } from '../ui/button.tsx';
import { Callout } from '../ui/callout.tsx';
import { confirm } from '../ui/confirm.tsx';
import { ErrorNote } from '../ui/notes.tsx';
import { toast, toastError } from '../ui/toast.tsx';
import { FIELDS, typingIn } from './fields.ts';
import { received } from './queries.ts';

const essenceOf = (draft: Draft): string =>
  JSON.stringify([
    FIELDS.map((name) => draft[name]),
    draft.body.replace(/\r\n?/g, '\n'),
    draft.attachments.map(({ key }) => key),
  ]);

/** Saves what was typed, and sends the revision that then reads just as `shown` does. */
async function send(shown: Draft): Promise<void> {
  const params = { id: shown.id };
  await Promise.all([savers.get(shown.id)?.(), typingIn(shown.id).save()]);
  const { draft } = await api('GET /api/drafts/{id}', { params });
  if (!draft) throw new Error('This draft has been sent or discarded elsewhere.');
  if (essenceOf(await received(draft)) !== essenceOf(shown))
    throw new Error('The draft has just changed, so it was not sent. Look it over, and send it again.');
  const body = { revision: draft.revision, despite: shown.earlier?.at };
  const { to, warnings } = await api('POST /api/drafts/{id}/send', { params, body });
  toast(`Sent to ${to.join(', ')}`);
  for (const warning of warnings) toastError(warning);
}

async function discard({ id }: Draft): Promise<boolean> {
  const description = 'It will be deleted for good, here and in the account’s Drafts.';
  if (!(await confirm({ title: 'Discard this draft?', description, action: 'Discard', danger: true }))) return false;
  await api('DELETE /api/drafts/{id}', { params: { id } });
  typingIn(id).forget();
  return true;
}

interface ActionsProps {
  /** Exactly what is on the screen. */
  shown: Draft;
  /** Buttons to stand between Send and Discard. */
  children?: ReactNode;
  onDone?(): void;
}

/** Send is the approval, so it asks nothing more. */
export function DraftActions({ shown, children, onDone }: ActionsProps): ReactNode {
  const mutationKey = ['send draft', shown.id];
  const refresh = (): void => void queryClient.invalidateQueries({ queryKey: ['items'] });
  const sending = useMutation({ mutationKey, mutationFn: send, onSuccess: () => onDone?.(), onSettled: refresh });
  const discarding = useMutation({ mutationFn: discard, onSuccess: (gone) => gone && onDone?.(), onSettled: refresh });
  const isSending = useIsMutating({ mutationKey }) > 0;
  const isAttaching = useIsMutating({ mutationKey: ['attach to draft', shown.id] }) > 0;
  const earlier = isSending ? undefined : shown.earlier;
  // The second click of two comes before the button is drawn as busy.
  const sendOnce = (): unknown => queryClient.isMutating({ mutationKey }) || sending.mutate(shown);
  return (
    <div className="flex shrink-0 flex-col gap-2.5 border-t p-3.5">
      <ErrorNote error={sending.error ?? discarding.error} />
      {earlier && !sending.error && (
        <Callout icon={TriangleAlert} tone="warn">
          {earlier.warning}
        </Callout>
      )}
      <div className="flex flex-wrap gap-2">
        <Button
          variant={earlier ? 'secondary' : 'primary'}
          icon={Send}
          busy={isSending}
          disabled={isAttaching}
          onClick={sendOnce}
        >
          {earlier ? 'Send again' : 'Send'}
        </Button>
        {children}
        <Button variant="ghost" className="ml-auto" disabled={isSending} onClick={() => discarding.mutate(shown)}>
          Discard
        </Button>
      </div>
    </div>
  );
}

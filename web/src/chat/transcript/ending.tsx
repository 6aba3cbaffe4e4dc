import { useMutation } from '@tanstack/react-query';
import { CircleAlert, CirclePause, Play, RefreshCw, Target } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '../../../../src/core/text.ts';
import { api } from '../../api/client.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { CopyButton } from '../../ui/copy-button.tsx';
import { toastError } from '../../ui/toast.tsx';
import { focusComposer } from '../state/answer.ts';
import { useChat } from '../state/chat.ts';
import { resend } from '../state/send.ts';
import type { Turn } from '../state/turns.ts';

const WORDS: Record<string, string> = { interrupted: 'Stopped.', planned: 'The plan is left for later.' };

/** Says why a run did not finish. `resumable` adds the way to go on. */
export function Unfinished({ end, resumable }: { end: Turn['end']; resumable: boolean }): ReactNode {
  const { id, choice } = useChat();
  const resume = useMutation({
    mutationFn: () => api('POST /api/sessions/{id}/continue', { params: { id }, body: { model: choice.model } }),
    onSuccess: focusComposer,
    onError: toastError,
  });
  const failed = end?.reason === 'failed';
  const Icon = failed ? CircleAlert : CirclePause;
  return (
    <div
      className={`flex min-h-11 flex-wrap items-center justify-end gap-x-2.5 gap-y-1 rounded-xl py-1.5 pr-1.5 pl-3.5 text-sm ${failed ? 'bg-danger-tint text-danger' : 'bg-sunken text-muted'}`}
    >
      <p className="wrap-anywhere flex flex-auto gap-2.5 sm:flex-1 whitespace-pre-wrap py-1">
        <Icon className="mt-0.5" />
        {end?.message ?? WORDS[end?.reason ?? ''] ?? 'This run did not finish.'}
      </p>
      {resumable && (
        <Button size="sm" icon={Play} busy={resume.isPending} onClick={() => resume.mutate()}>
          {end?.reason === 'planned' ? 'Review the plan' : 'Continue'}
        </Button>
      )}
    </div>
  );
}

export function TurnActions({ turn, retriable, note }: { turn: Turn; retriable: boolean; note?: string }): ReactNode {
  const { id, choice, inspect } = useChat();
  const { input, offer, events } = turn;
  const reply = events.findLast((event) => event.type === 'reply');
  const retry = useMutation({
    // A request that was only to be planned must not be carried out because it was tried again.
    mutationFn: () => resend(id, input.seq, input.text, input.mode === 'plan' ? { ...choice, mode: 'plan' } : choice),
    onSuccess: focusComposer,
    onError: toastError,
  });
  return (
    <div className="-mt-2 -ml-1.5 flex flex-wrap items-center gap-0.5">
      {reply?.text && <CopyButton text={reply.text} label="Copy answer" />}
      {retriable && input.mode !== 'approved' && (
        <IconButton
          icon={RefreshCw}
          label="Retry"
          size="sm"
          disabled={retry.isPending}
          onClick={() => retry.mutate()}
        />
      )}
      <button
        type="button"
        onClick={() => inspect(input.seq)}
        className="flex h-7 pointer-coarse:h-9 shrink-0 items-center gap-1.5 rounded-lg px-1.5 text-muted text-xs hover:bg-hover hover:text-ink"
      >
        <Target className="size-3.75" />
        {offer?.tools.length ? plural(offer.tools.length, 'tool') : 'No tools'} offered
      </button>
      {note && <span className="px-1.5 text-muted text-xs">{note}</span>}
      <span className="ml-auto max-w-56 truncate text-muted text-xs max-sm:hidden">{reply?.model}</span>
    </div>
  );
}

import { useMutation } from '@tanstack/react-query';
import { CircleAlert, CircleCheck, CircleSlash } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Work } from '../../../../src/core/background.ts';
import type { Post } from '../../../../src/core/event.ts';
import { inert } from '../../../../src/core/inert.ts';
import { JOB_LABEL } from '../../../../src/core/job-label.ts';
import { api } from '../../api/client.ts';
import { ItemLinks } from '../../items/links.tsx';
import { Button } from '../../ui/button.tsx';
import { Spinner } from '../../ui/progress.tsx';
import { toastError } from '../../ui/toast.tsx';
import { focusComposer } from '../state/answer.ts';
import { useChat } from '../state/chat.ts';

const OUTCOMES = {
  done: { icon: CircleCheck, colour: 'text-accent', word: 'finished' },
  failed: { icon: CircleAlert, colour: 'text-danger', word: 'failed' },
  cancelled: { icon: CircleSlash, colour: 'text-muted', word: 'cancelled' },
};

interface CardProps {
  icon: ReactNode;
  heading: string;
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

function Card({ icon, heading, title, action, children }: CardProps): ReactNode {
  return (
    <section aria-label={`${heading}: ${title}`} className="flex gap-2.5 rounded-xl border bg-card p-3.5 text-sm">
      <span className="flex h-5 shrink-0 items-center">{icon}</span>
      <div className="flex min-w-0 flex-1 flex-col gap-2">
        <div>
          <p className="text-[0.8125rem] text-muted leading-5">{heading}</p>
          <p dir="auto" className="wrap-anywhere font-medium">
            {inert(title)}
          </p>
        </div>
        {children}
      </div>
      {action}
    </section>
  );
}

/** Work that is going on in the background. */
export function WorkCard({ work: { id, label, title, progress } }: { work: Work }): ReactNode {
  const isJob = label === JOB_LABEL;
  const cancel = useMutation({
    mutationFn: () => api(isJob ? 'DELETE /api/shell-jobs/{id}' : 'DELETE /api/background/{id}', { params: { id } }),
    onSuccess: focusComposer,
    onError: toastError,
  });
  const action = (
    <Button size="sm" busy={cancel.isPending} onClick={() => cancel.mutate()}>
      {isJob ? 'Stop' : 'Cancel'}
    </Button>
  );
  return (
    <Card icon={<Spinner />} heading={`${label} in the background`} title={title} action={action}>
      <p className="truncate text-muted">{inert(progress)}</p>
    </Card>
  );
}

export function PostCard({ post: { label, title, outcome, text, items = [] } }: { post: Post }): ReactNode {
  const { icon: Icon, colour, word } = OUTCOMES[outcome];
  const { id } = useChat();
  const heading = `${label} ${label === JOB_LABEL && outcome === 'cancelled' ? 'stopped' : word}`;
  const detail = label === JOB_LABEL ? 'font-mono text-muted text-xs' : 'text-muted';
  return (
    <Card icon={<Icon className={colour} />} heading={heading} title={title}>
      {text.split('\n\n').map((paragraph, index) => (
        <p key={index} dir="auto" className={`wrap-anywhere whitespace-pre-wrap ${index > 0 ? detail : ''}`}>
          {inert(paragraph)}
        </p>
      ))}
      <ItemLinks items={items} chat={id} />
    </Card>
  );
}

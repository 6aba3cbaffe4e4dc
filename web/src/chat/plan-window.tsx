import { ChevronUp, Circle, CircleCheck, CircleDot, CircleSlash, ListChecks } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { inert } from '../../../src/core/inert.ts';
import type { PlanStep } from '../../../src/core/plan.ts';
import { plural } from '../../../src/core/text.ts';
import { Button } from '../ui/button.tsx';
import { ErrorNote } from '../ui/notes.tsx';
import { Scrollable } from '../ui/scrollable.tsx';
import { useAnswer } from './state/answer.ts';
import { useChat } from './state/chat.ts';
import { ReplyForm } from './transcript/reply-form.tsx';

const STEPS = {
  pending: { label: 'To do', icon: Circle, colour: 'text-edge' },
  in_progress: { label: 'In progress', icon: CircleDot, colour: 'text-accent' },
  done: { label: 'Done', icon: CircleCheck, colour: 'text-accent' },
  blocked: { label: 'Blocked', icon: CircleSlash, colour: 'text-warn' },
};

function Review({ seq }: { seq: number }): ReactNode {
  const { mutate, locked, error } = useAnswer(seq);
  const [revising, setRevising] = useState<boolean>();
  return (
    <div className="flex flex-col gap-2 border-t p-3">
      {revising ? (
        <ReplyForm
          label="What should change?"
          action="Revise"
          disabled={locked}
          onSend={(reason) => mutate({ kind: 'no', reason })}
          onCancel={() => setRevising(false)}
        />
      ) : (
        <div className="flex flex-wrap gap-2">
          <Button variant="primary" disabled={locked} onClick={() => mutate({ kind: 'once' })}>
            Approve and run
          </Button>
          <Button disabled={locked} autoFocus={revising === false} onClick={() => setRevising(true)}>
            Revise…
          </Button>
          <Button
            variant="ghost"
            className="ml-auto"
            disabled={locked}
            onClick={() => mutate({ kind: 'no', reason: '' })}
          >
            Not now
          </Button>
        </div>
      )}
      <ErrorNote error={error} />
    </div>
  );
}

/** The plan as it stands. `review` is the `seq` of the question that asks for its approval. */
export function PlanWindow({ steps, review }: { steps: PlanStep[]; review?: number }): ReactNode {
  const { status } = useChat();
  const [chosen, setChosen] = useState<boolean>();
  // It makes way for any other question, and for a finished answer.
  const open = chosen ?? (review !== undefined || status === 'running');
  const done = steps.filter((step) => step.status === 'done').length;
  return (
    <section aria-label="Plan" className={`rounded-2xl border bg-card ${review ? 'border-accent/40 shadow-card' : ''}`}>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setChosen(!open)}
        className="flex h-10 w-full items-center gap-2.5 rounded-2xl px-4 text-sm -outline-offset-2"
      >
        <ListChecks className="text-accent" />
        <span className="font-medium">{review ? 'Review the plan' : 'Plan'}</span>
        <span className="flex-1 text-left text-muted">
          {review ? plural(steps.length, 'step') : `${done} of ${steps.length} done`}
        </span>
        <ChevronUp className={`size-3.5 text-muted transition-transform ${open ? 'rotate-180' : ''}`} />
      </button>
      {open && (
        <Scrollable className="max-h-[28dvh]">
          <ol className="flex flex-col gap-1.5 px-4 pb-3 text-sm">
            {steps.map(({ text, status }, index) => {
              const { label, icon: Icon, colour } = STEPS[status];
              return (
                <li key={index} className={`wrap-anywhere flex gap-2.5 ${status === 'done' ? 'text-muted' : ''}`}>
                  <Icon role="img" aria-label={label} className={`mt-0.5 ${colour}`} />
                  {inert(text)}
                </li>
              );
            })}
          </ol>
        </Scrollable>
      )}
      {review !== undefined && <Review key={review} seq={review} />}
    </section>
  );
}

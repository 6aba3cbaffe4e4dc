import { CornerDownRight, MessageCircleQuestion } from 'lucide-react';
import type { ReactNode } from 'react';
import { inert } from '../../../../src/core/inert.ts';
import type { Answer, Clarification } from '../../../../src/core/question.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/notes.tsx';
import { useAnswer } from '../state/answer.ts';

function Asked({ text }: { text: string }): ReactNode {
  return (
    <p className="wrap-anywhere flex gap-2.5 whitespace-pre-wrap">
      <MessageCircleQuestion className="mt-0.75 text-accent" />
      {inert(text)}
    </p>
  );
}

export function ClarifyCard({ seq, question }: { seq: number; question: Clarification }): ReactNode {
  const { mutate, locked, error } = useAnswer(seq);
  return (
    <section
      aria-label="Question"
      className="flex animate-rise flex-col gap-3 rounded-xl border border-accent/40 bg-card p-3.5 font-medium shadow-card"
    >
      <Asked text={question.text} />
      {question.options.length > 0 && (
        <div className="flex flex-wrap gap-2 max-sm:flex-col">
          {question.options.map((text, index) => (
            <button
              key={index}
              type="button"
              disabled={locked}
              onClick={() => mutate({ kind: 'text', text })}
              className="wrap-anywhere rounded-lg border px-3.5 py-2 pointer-coarse:py-3 text-left text-sm enabled:hover:bg-hover disabled:opacity-50"
            >
              {inert(text)}
            </button>
          ))}
        </div>
      )}
      <div className="-my-1.5 flex items-center justify-between font-normal text-muted text-xs">
        {question.options.length > 0 ? 'Or type your own answer below.' : 'Type your answer below.'}
        <Button
          variant="ghost"
          size="sm"
          className="-mr-1.5"
          disabled={locked}
          onClick={() => mutate({ kind: 'text', text: '' })}
        >
          Skip
        </Button>
      </div>
      <ErrorNote error={error} />
    </section>
  );
}

export function Clarified({ question, answer }: { question: Clarification; answer?: Answer }): ReactNode {
  const text = answer?.kind === 'text' ? answer.text : '';
  return (
    <div className="flex flex-col gap-1.5 rounded-xl border bg-card px-3.5 py-2.5 text-sm">
      <Asked text={question.text} />
      <p className={`wrap-anywhere flex gap-2.5 whitespace-pre-wrap ${text ? 'font-medium' : 'text-muted'}`}>
        <CornerDownRight className="mt-0.5 text-muted" />
        {text || 'Not answered'}
      </p>
    </div>
  );
}

import { type ReactNode, useState } from 'react';
import { oneLine } from '../../../../src/core/text.ts';
import { openQuestionOf, type Turn } from '../state/turns.ts';

const SPOKEN_CHARS = 1500;

const lastSeqOf = ({ events, posts }: Turn): number => Math.max(events.at(-1)?.seq ?? 0, posts.at(-1)?.seq ?? 0);

function newsOf(turn: Turn): string {
  const post = turn.posts.at(-1);
  if (post && post.seq === lastSeqOf(turn)) return `${post.label}, ${post.title}: ${post.text}`;
  const question = openQuestionOf(turn)?.question;
  if (question?.kind === 'clarify') return `Quiver asks: ${question.text}`;
  if (question?.kind === 'plan') return 'A plan is ready for your review, just before the message box.';
  if (question) return `${question.tool} needs your approval, just before the message box.`;
  if (turn.end?.reason !== 'done') return turn.end ? (turn.end.message ?? 'The run has stopped.') : '';
  return `Quiver answered: ${turn.events.findLast((event) => event.type === 'reply')?.text}`;
}

/** Tells a screen reader of a question or a finished answer, since reading out each delta would be noise. */
export function Announcer({ turn }: { turn: Turn | undefined }): ReactNode {
  const seq = turn && lastSeqOf(turn);
  const [opened] = useState(seq);
  return (
    <p aria-live="polite" aria-atomic className="sr-only">
      {turn && seq !== opened && oneLine(newsOf(turn), SPOKEN_CHARS)}
    </p>
  );
}

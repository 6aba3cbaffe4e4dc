import { type UseMutationResult, useMutation } from '@tanstack/react-query';
import type { Answer } from '../../../../src/core/question.ts';
import { api } from '../../api/client.ts';
import { useChat } from './chat.ts';
import type { Logged } from './turns.ts';

const PLAIN_YES = /^(y|yes|yep|ok|okay|sure|once|approve|go ahead)(,? please)?[.!]?$/i;

export const sendAnswer = (id: string, question: number, answer: Answer): Promise<void> =>
  api('POST /api/sessions/{id}/answer', { params: { id }, body: { question, answer } });

/** What text from the composer says to a question. Only what was typed after it appeared can be a yes to it. */
export function answerFrom(text: string, { question }: Logged<'question'>, typedSince: boolean): Answer {
  if (question.kind === 'clarify') return { kind: 'text', text };
  return typedSince && PLAIN_YES.test(text) ? { kind: 'once' } : { kind: 'no', reason: text };
}

/** Gives the focus to the composer, for when the control that has it is about to go. A phone would raise its keyboard. */
export function focusComposer(): void {
  if (!matchMedia('(pointer: coarse)').matches) document.querySelector<HTMLElement>('[data-composer]')?.focus();
}

/** Answers the question with this `seq`. `locked` holds from the first press, and for a question asked in a terminal. */
export function useAnswer(question: number): UseMutationResult<void, Error, Answer> & { locked: boolean } {
  const { id, status } = useChat();
  const mutation = useMutation({
    mutationFn: (answer: Answer) => sendAnswer(id, question, answer),
    onMutate: focusComposer,
  });
  return { ...mutation, locked: mutation.isPending || mutation.isSuccess || status === 'elsewhere' };
}

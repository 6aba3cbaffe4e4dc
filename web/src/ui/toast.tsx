import { CircleAlert, CircleCheck, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from './button.tsx';
import { messageOf } from './notes.tsx';
import { createStore, useStore } from './store.ts';

const SHOWN_MS = { done: 4000, failed: 10_000 };

const toasts = createStore<{ text: string; kind: keyof typeof SHOWN_MS; timer: number }[]>([]);

function dismiss(text: string): void {
  clearTimeout(toasts.get().find((it) => it.text === text)?.timer);
  toasts.set(toasts.get().filter((it) => it.text !== text));
}

function show(text: string, kind: keyof typeof SHOWN_MS): void {
  dismiss(text);
  toasts.set([...toasts.get(), { text, kind, timer: window.setTimeout(() => dismiss(text), SHOWN_MS[kind]) }]);
}

/** Says briefly that something worked. */
export const toast = (text: string): void => show(text, 'done');

/** For a failure that has no place of its own on the page. */
export const toastError = (error: unknown): void => show(messageOf(error), 'failed');

export function Toasts(): ReactNode {
  return (
    <div
      aria-live="polite"
      className="pointer-events-none fixed inset-x-4 top-[calc(env(safe-area-inset-top)+0.5rem)] z-50 flex flex-col items-center gap-2"
    >
      {useStore(toasts).map(({ text, kind }) => (
        <div
          key={text}
          className="pointer-events-auto flex max-w-md animate-rise items-center gap-2.5 rounded-xl border bg-card py-1.5 pr-1.5 pl-3.5 text-sm shadow-float"
        >
          {kind === 'done' ? <CircleCheck className="text-accent" /> : <CircleAlert className="text-danger" />}
          <span className="wrap-anywhere py-1">{text}</span>
          <IconButton icon={X} label="Dismiss" size="sm" onClick={() => dismiss(text)} />
        </div>
      ))}
    </div>
  );
}

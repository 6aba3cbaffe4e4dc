import type { ReactNode } from 'react';
import { Badge, type Tone } from '../ui/badge.tsx';
import type { Task } from './queries.ts';

export const DESTINATIONS: Record<Task['destination'], string> = {
  app: 'In the app',
  telegram: 'By Telegram',
  email: 'By email',
  ntfy: 'By ntfy',
};

type Outcome = NonNullable<Task['lastOutcome']>;

const OUTCOMES: Record<Outcome, [string, Tone]> = {
  running: ['Running', 'accent'],
  waiting: ['Waiting for you', 'warn'],
  done: ['Done', 'neutral'],
  failed: ['Failed', 'danger'],
  skipped: ['Skipped', 'neutral'],
  interrupted: ['Interrupted', 'warn'],
};

export function OutcomeBadge({ outcome }: { outcome: Outcome }): ReactNode {
  const [label, tone] = OUTCOMES[outcome];
  return <Badge tone={tone}>{label}</Badge>;
}

export function When({ at, timeZone }: { at: string; timeZone: string }): ReactNode {
  const date = new Date(at);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric';
  const shape = { weekday: 'short', day: 'numeric', month: 'short', year, hour: 'numeric', minute: '2-digit' } as const;
  return (
    <time dateTime={at} title={timeZone} className="whitespace-nowrap">
      {date.toLocaleString(undefined, { ...shape, timeZone })}
    </time>
  );
}

export function NextRun({ task, timeZone }: { task: Task; timeZone: string }): ReactNode {
  if (task.nextRun) return <When at={task.nextRun} timeZone={timeZone} />;
  return task.paused === null ? 'No more runs' : 'Paused';
}

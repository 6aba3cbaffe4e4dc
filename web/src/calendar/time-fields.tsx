import { type ReactNode, useRef } from 'react';
import { Field, Input } from '../ui/field.tsx';
import { Switch } from '../ui/switch.tsx';
import { type Fields, keepLength } from './draft.ts';
import { LAST_DAY } from './wall.ts';

interface TimeProps {
  typed: Fields;
  zone: string;
  error?: string;
  onChange(typed: Fields): void;
}

export function TimeFields({ typed, zone, error, onChange }: TimeProps): ReactNode {
  // A date or a time is blank while it is half typed, so the end follows from the last start that was whole.
  const whole = useRef(typed);
  function setStart(fields: Partial<Fields>): void {
    const next = { ...typed, ...fields };
    onChange(keepLength(whole.current, next));
    if (next.startDay && next.startClock) whole.current = next;
  }
  const setEnd = (fields: Partial<Fields>): void => onChange({ ...typed, ...fields });
  const control = (name: `${'start' | 'end'}${'Day' | 'Clock'}`, set: typeof setEnd) => ({
    required: true,
    value: typed[name],
    onChange: ({ target }: { target: { value: string } }) => set({ [name]: target.value }),
  });
  const clock = { id: undefined, type: 'time', className: 'max-w-34' };
  return (
    <div className="grid gap-3">
      <Field label="Starts">
        <div className="flex gap-2">
          <Input type="date" max={LAST_DAY} {...control('startDay', setStart)} />
          {!typed.allDay && <Input aria-label="Start time" {...clock} {...control('startClock', setStart)} />}
        </div>
      </Field>
      <Field label="Ends" error={error}>
        <div className="flex gap-2">
          <Input type="date" max={LAST_DAY} {...control('endDay', setEnd)} />
          {!typed.allDay && <Input aria-label="End time" {...clock} {...control('endClock', setEnd)} />}
        </div>
      </Field>
      <div className="flex items-center gap-2.5 text-sm">
        <Switch label="All day" checked={typed.allDay} onChange={(allDay) => onChange({ ...typed, allDay })} />
        <span className="flex-1 whitespace-nowrap">All day</span>
        {!typed.allDay && <span className="truncate text-[0.8125rem] text-muted">{zone} time</span>}
      </div>
    </div>
  );
}

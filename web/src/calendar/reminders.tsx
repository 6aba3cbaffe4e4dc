import type { ReactNode } from 'react';
import { plural } from '../../../src/core/text.ts';
import { MAX_ALARMS } from '../../../src/tools/calendar/limits.ts';
import { Field, Select } from '../ui/field.tsx';
import { DAY_MINUTES } from './wall.ts';

const USUAL = [0, 5, 10, 15, 30, 60, 120, DAY_MINUTES, 2 * DAY_MINUTES, 7 * DAY_MINUTES];
const UNITS = Object.entries({ week: 7 * DAY_MINUTES, day: DAY_MINUTES, hour: 60 });

export function reminderText(minutes: number): string {
  if (minutes === 0) return 'At the start';
  const [unit, size] = UNITS.find(([, size]) => minutes % size === 0) ?? ['minute', 1];
  return `${plural(Math.abs(minutes) / size, unit)} ${minutes > 0 ? 'before' : 'after the start'}`;
}

/** A list for each reminder, and one more to add another. */
export function Reminders({ alarms, onChange }: { alarms: number[]; onChange(alarms: number[]): void }): ReactNode {
  const offered = [...new Set([...USUAL, ...alarms])].sort((a, b) => a - b);
  const rows = alarms.length < MAX_ALARMS ? [...alarms, undefined] : alarms;
  return (
    <Field
      label="Reminder"
      hint={alarms.length > 0 && 'Quiver reminds you, and so do calendar apps that sync this event.'}
    >
      {rows.map((chosen, row) => (
        <Select
          key={row}
          {...(row > 0 && { id: undefined, 'aria-label': `Reminder ${row + 1}` })}
          value={chosen ?? ''}
          onChange={({ target: { value } }) => onChange(alarms.toSpliced(row, 1, ...(value ? [Number(value)] : [])))}
        >
          <option value="">{row > 0 && chosen === undefined ? 'Add another…' : 'None'}</option>
          {offered.map((minutes) => (
            <option key={minutes} value={minutes}>
              {reminderText(minutes)}
            </option>
          ))}
        </Select>
      ))}
    </Field>
  );
}

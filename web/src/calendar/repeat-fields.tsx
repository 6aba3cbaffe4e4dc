import type { ReactNode } from 'react';
import { MAX_RULE_CHARS } from '../../../src/tools/calendar/limits.ts';
import { Field, Input, Select } from '../ui/field.tsx';
import { VERBATIM } from '../ui/form.tsx';
import { firstWeekday } from './period.ts';
import { isUnit, type Repeat, UNITS, WEEKDAYS, weekdayName } from './rule.ts';
import { asUtc, LAST_DAY } from './wall.ts';

const FREQUENCIES: [Repeat['frequency'], string][] = [
  ['NEVER', 'Does not repeat'],
  ['DAILY', 'Daily'],
  ['WEEKLY', 'Weekly'],
  ['MONTHLY', 'Monthly'],
  ['YEARLY', 'Yearly'],
  ['CUSTOM', 'Custom rule'],
];
const ENDS: [Repeat['ends'], string][] = [
  ['never', 'Never'],
  ['until', 'On a day'],
  ['count', 'After a number of times'],
];

interface ChoiceProps<Value> {
  options: [Value, string][];
  value: Value;
  onChange(value: Value): void;
}

function Choice<Value extends string>({ options, value, onChange }: ChoiceProps<Value>): ReactNode {
  return (
    <Select value={value} onChange={({ target }) => onChange(options[target.selectedIndex]?.[0] ?? value)}>
      {options.map(([option, label]) => (
        <option key={option} value={option}>
          {label}
        </option>
      ))}
    </Select>
  );
}

interface RepeatProps {
  repeat: Repeat;
  /** On which the event starts. */
  day: string;
  onChange(repeat: Repeat): void;
}

function Weekdays({ repeat, day, onChange }: RepeatProps): ReactNode {
  const chosen = repeat.weekdays.length > 0 ? repeat.weekdays : WEEKDAYS.filter((_, n) => n === asUtc(day).getUTCDay());
  const toggle = (code: string): void =>
    onChange({ ...repeat, weekdays: WEEKDAYS.filter((it) => chosen.includes(it) !== (it === code)) });
  return (
    <fieldset aria-label="On" className="col-span-2 flex min-w-0 gap-1">
      {[...WEEKDAYS.slice(firstWeekday()), ...WEEKDAYS.slice(0, firstWeekday())].map((code) => (
        <button
          key={code}
          type="button"
          aria-pressed={chosen.includes(code)}
          onClick={() => toggle(code)}
          className="h-8 pointer-coarse:h-10 min-w-0 flex-1 rounded-lg border text-[0.8125rem] hover:bg-hover aria-pressed:border-accent aria-pressed:bg-accent-tint aria-pressed:font-medium aria-pressed:text-accent"
        >
          {weekdayName(code)}
        </button>
      ))}
    </fieldset>
  );
}

export function RepeatFields({ repeat, day, onChange }: RepeatProps): ReactNode {
  const { frequency, ends } = repeat;
  const control = (name: 'interval' | 'until' | 'count' | 'text') => ({
    required: true,
    value: repeat[name],
    onChange: ({ target }: { target: { value: string } }) => onChange({ ...repeat, [name]: target.value }),
  });
  return (
    <div className="grid grid-cols-2 gap-3">
      <Field label="Repeat" className={isUnit(frequency) ? '' : 'col-span-2'}>
        <Choice options={FREQUENCIES} value={frequency} onChange={(frequency) => onChange({ ...repeat, frequency })} />
      </Field>
      {frequency === 'CUSTOM' && (
        <Field label="Rule" hint="An iCalendar rule, such as FREQ=MONTHLY;BYDAY=-1FR." className="col-span-2">
          <Input className="font-mono" maxLength={MAX_RULE_CHARS} {...VERBATIM} {...control('text')} />
        </Field>
      )}
      {isUnit(frequency) && (
        <>
          <Field label={`Interval in ${UNITS[frequency]}s`}>
            <Input type="number" min={1} {...control('interval')} />
          </Field>
          {frequency === 'WEEKLY' && <Weekdays repeat={repeat} day={day} onChange={onChange} />}
          <Field label="Stops" className={ends === 'never' ? 'col-span-2' : ''}>
            <Choice options={ENDS} value={ends} onChange={(ends) => onChange({ ...repeat, ends })} />
          </Field>
          {ends === 'until' && (
            <Field label="Last day">
              <Input type="date" max={LAST_DAY} {...control('until')} />
            </Field>
          )}
          {ends === 'count' && (
            <Field label="Times">
              <Input type="number" min={1} {...control('count')} />
            </Field>
          )}
        </>
      )}
    </div>
  );
}

import { Plus, X } from 'lucide-react';
import { type ReactNode, useId, useState } from 'react';
import { Button, IconButton } from '../ui/button.tsx';
import { Input, Textarea } from '../ui/field.tsx';
import { VERBATIM } from '../ui/form.tsx';
import { type Fields, LIST_NAMES } from './draft.ts';

const MODES = { emails: 'email', phones: 'tel', urls: 'url' } as const;

interface RowsProps {
  list: keyof typeof LIST_NAMES;
  rows: Fields['emails'];
  onChange(rows: Fields['emails']): void;
}

/** The values of one kind, each with its label. */
export function Rows({ list, rows, onChange }: RowsProps): ReactNode {
  const [name, labels] = [LIST_NAMES[list], useId()];
  const [added, setAdded] = useState<number>();
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className={rows.length > 0 ? 'mb-1.5 font-medium text-sm' : 'sr-only'}>{name}</legend>
      {rows.map((row, index) => {
        const which = `${name} ${index + 1}`;
        const control = (part: 'value' | 'label') => ({
          value: row[part],
          onChange: ({ target }: { target: { value: string } }) =>
            onChange(rows.map((it) => (it === row ? { ...it, [part]: target.value } : it))),
        });
        const value = { ...control('value'), 'aria-label': which, autoFocus: index === added };
        return (
          <div
            key={index}
            className="grid grid-cols-[1fr_6.75rem_auto] items-start gap-1.5 sm:grid-cols-[1fr_9rem_auto]"
          >
            {list === 'addresses' ? (
              <Textarea className="field-sizing-content min-h-16" {...value} />
            ) : (
              <Input inputMode={MODES[list]} {...VERBATIM} {...value} />
            )}
            <Input
              aria-label={`Label of ${which}`}
              placeholder="Label"
              list={labels}
              {...VERBATIM}
              {...control('label')}
            />
            <IconButton icon={X} label={`Remove ${which}`} onClick={() => onChange(rows.filter((it) => it !== row))} />
          </div>
        );
      })}
      <datalist id={labels}>
        {['home', 'work', ...(list === 'phones' ? ['mobile'] : [])].map((label) => (
          <option key={label} value={label} />
        ))}
      </datalist>
      <Button
        size="sm"
        variant="ghost"
        icon={Plus}
        className="-ml-2 self-start"
        onClick={() => {
          setAdded(rows.length);
          onChange([...rows, { value: '', label: '' }]);
        }}
      >
        Add {name.toLowerCase()}
      </Button>
    </fieldset>
  );
}

import { Search } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Input } from './field.tsx';
import { VERBATIM } from './form.tsx';

/** Whether every word of `filter` is somewhere in `text`. */
export function passes(filter: string, text: string): boolean {
  const words = filter.toLowerCase().split(/\s+/);
  return words.every((word) => text.toLowerCase().includes(word));
}

export function FilterInput({ label, ...rest }: ComponentProps<'input'> & { label: string }): ReactNode {
  return (
    <div className="relative">
      <Search className="pointer-events-none absolute top-1/2 left-3 -translate-y-1/2 text-muted" />
      <Input type="search" aria-label={label} placeholder={label} {...VERBATIM} {...rest} className="pl-9" />
    </div>
  );
}

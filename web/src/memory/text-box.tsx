import type { ComponentProps, ReactNode } from 'react';
import { Textarea } from '../ui/field.tsx';

/** A memory is a sentence or two, so Enter submits it and Shift+Enter breaks the line. */
export function TextBox({ onEscape, ...rest }: ComponentProps<'textarea'> & { onEscape?(): void }): ReactNode {
  return (
    <Textarea
      required
      dir="auto"
      rows={1}
      className="field-sizing-content max-h-64 min-h-9.5 resize-none"
      {...rest}
      onKeyDown={(event) => {
        if (event.nativeEvent.isComposing) return;
        if (event.key === 'Escape') onEscape?.();
        if (event.key !== 'Enter' || event.shiftKey) return;
        event.preventDefault();
        event.currentTarget.form?.requestSubmit();
      }}
    />
  );
}

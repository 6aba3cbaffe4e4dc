import type { ReactNode } from 'react';

interface FormProps {
  /** Called once the browser has found the fields valid. */
  onSubmit(): void;
  className?: string;
  children: ReactNode;
}

export function Form({ onSubmit, className = 'flex flex-col gap-4', children }: FormProps): ReactNode {
  return (
    <form
      className={className}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}

/** For an input whose text is a name, an address or a key, which a phone must not correct. */
export const VERBATIM = { autoCapitalize: 'none', autoCorrect: 'off', autoComplete: 'off', spellCheck: false };

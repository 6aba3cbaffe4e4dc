import { ChevronDown } from 'lucide-react';
import { type ComponentProps, createContext, type ReactNode, use, useId } from 'react';

const CONTROL =
  'w-full min-w-0 rounded-lg border border-edge bg-card px-3 text-base text-ink focus-visible:-outline-offset-1 disabled:opacity-60 aria-invalid:border-danger md:pointer-fine:text-sm';
const ONE_LINE = 'h-9.5 pointer-coarse:h-11';

const Wiring = createContext<{ id?: string; 'aria-describedby'?: string; 'aria-invalid'?: boolean }>({});

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string;
  className?: string;
  children: ReactNode;
}

/** Labels and describes the one `Input`, `Textarea` or `Select` inside it. */
export function Field({ label, hint, error, className = '', children }: FieldProps): ReactNode {
  const id = useId();
  const note = error || hint;
  return (
    <div className={`flex flex-col gap-1.5 ${className}`}>
      <label htmlFor={id} className="font-medium text-sm">
        {label}
      </label>
      <Wiring value={{ id, 'aria-describedby': note ? `${id}-note` : undefined, 'aria-invalid': Boolean(error) }}>
        {children}
      </Wiring>
      {note && (
        <p
          id={`${id}-note`}
          role={error ? 'alert' : undefined}
          className={`text-[0.8125rem] ${error ? 'text-danger' : 'text-muted'}`}
        >
          {note}
        </p>
      )}
    </div>
  );
}

export function Input({ className = '', ...rest }: ComponentProps<'input'>): ReactNode {
  return <input {...use(Wiring)} {...rest} className={`${CONTROL} ${ONE_LINE} ${className}`} />;
}

export function Textarea({ className = '', ...rest }: ComponentProps<'textarea'>): ReactNode {
  return <textarea {...use(Wiring)} {...rest} className={`${CONTROL} py-2 ${className}`} />;
}

export function Select({ className = '', ...rest }: ComponentProps<'select'>): ReactNode {
  return (
    <div className={`relative ${className}`}>
      <select {...use(Wiring)} {...rest} className={`${CONTROL} ${ONE_LINE} appearance-none pr-9`} />
      <ChevronDown className="pointer-events-none absolute top-1/2 right-3 -translate-y-1/2 text-muted" />
    </div>
  );
}

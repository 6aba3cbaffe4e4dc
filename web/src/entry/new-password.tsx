import type { ReactNode } from 'react';
import { Field } from '../ui/field.tsx';
import { SecretInput } from '../ui/secret-input.tsx';

const MIN_LENGTH = 8;

interface NewPasswordProps {
  value: string;
  onChange(value: string): void;
  autoFocus?: boolean;
}

export function NewPassword({ value, onChange, autoFocus }: NewPasswordProps): ReactNode {
  return (
    <Field label="New password" hint={`At least ${MIN_LENGTH} characters.`}>
      <SecretInput
        name="new-password"
        autoComplete="new-password"
        autoFocus={autoFocus}
        required
        minLength={MIN_LENGTH}
        maxLength={1024}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </Field>
  );
}

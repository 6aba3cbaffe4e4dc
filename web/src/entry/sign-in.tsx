import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { loginQuery, setMe } from '../api/account.ts';
import { api } from '../api/client.ts';
import { Button } from '../ui/button.tsx';
import { Card } from '../ui/card.tsx';
import { Command } from '../ui/command.tsx';
import { Field, Input } from '../ui/field.tsx';
import { Form, VERBATIM } from '../ui/form.tsx';
import { ErrorNote } from '../ui/notes.tsx';
import { SoloPage } from '../ui/page.tsx';
import { SecretInput } from '../ui/secret-input.tsx';

function FirstRun({ onSignIn }: { onSignIn(): void }): ReactNode {
  return (
    <SoloPage title="Welcome to Quiver" description="There is no default password. You set your own, with a link.">
      <Card className="p-4 shadow-card">
        <h2 className="font-medium">Open the link from your terminal</h2>
        <p className="mt-1.5 text-muted text-sm leading-6">
          <Command>quiver serve</Command> printed it when it started. It works once, and makes you the owner.
        </p>
      </Card>
      <div className="flex flex-col gap-2 text-muted text-sm leading-6">
        <p>Lost the link? Start Quiver again for a new one.</p>
        <p>
          Already have an account?{' '}
          <button type="button" className="link" onClick={onSignIn}>
            Sign in
          </button>
        </p>
      </div>
    </SoloPage>
  );
}

function Credentials(): ReactNode {
  const [name, setName] = useState('');
  const [password, setPassword] = useState('');
  const signIn = useMutation({
    mutationFn: () => api('POST /api/login', { body: { name, password } }),
    onSuccess: (me) => setMe(me),
  });
  return (
    <SoloPage title="Sign in to Quiver">
      <Form onSubmit={signIn.mutate}>
        <Field label="Name">
          <Input
            {...VERBATIM}
            name="username"
            autoComplete="username"
            autoFocus
            required
            maxLength={200}
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        </Field>
        <Field label="Password">
          <SecretInput
            name="password"
            autoComplete="current-password"
            required
            value={password}
            onChange={(event) => setPassword(event.target.value)}
          />
        </Field>
        <ErrorNote error={signIn.error} />
        <Button type="submit" variant="primary" busy={signIn.isPending} className="mt-1">
          Sign in
        </Button>
      </Form>
      <p className="text-muted text-sm leading-6">
        Forgot your password? Ask an admin for a new link, or run <Command>quiver user passwd</Command> on the server.
      </p>
    </SoloPage>
  );
}

export function SignIn({ firstRun }: { firstRun: boolean }): ReactNode {
  // The user may sign in, or open the first run's link, in another tab, and this one should follow.
  useQuery({ ...loginQuery, refetchOnWindowFocus: 'always' });
  // The terminal can add users before the owner has a password.
  const [hasAccount, setHasAccount] = useState(false);
  return firstRun && !hasAccount ? <FirstRun onSignIn={() => setHasAccount(true)} /> : <Credentials />;
}

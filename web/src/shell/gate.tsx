import { useQuery } from '@tanstack/react-query';
import { Outlet } from '@tanstack/react-router';
import { lazy, type ReactNode, Suspense, useEffect } from 'react';
import { loginQuery, MeContext, setMe } from '../api/account.ts';
import { api } from '../api/client.ts';
import { ErrorNote } from '../ui/notes.tsx';
import { SoloPage } from '../ui/page.tsx';

const SignIn = lazy(async () => ({ default: (await import('../entry/sign-in.tsx')).SignIn }));

/** Shows its routes to a user who is signed in. Anyone else signs in first, at the same address. */
export function Gate(): ReactNode {
  const { data, error, refetch } = useQuery(loginQuery);
  const lacksZone = data?.me?.timezone === null;
  useEffect(() => {
    if (!lacksZone) return;
    const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    // Where the server does not know the browser's zone, its own holds until one is chosen in Settings.
    api('PATCH /api/me', { body: { timezone } }).then(setMe, () => undefined);
  }, [lacksZone]);

  if (!data) {
    return (
      error && (
        <SoloPage title="Quiver is not answering">
          <ErrorNote error={error} onRetry={refetch} />
        </SoloPage>
      )
    );
  }
  if (!data.me) {
    return (
      <Suspense>
        <SignIn firstRun={data.firstRun} />
      </Suspense>
    );
  }
  return (
    <MeContext key={data.me.id} value={data.me}>
      <Outlet />
    </MeContext>
  );
}

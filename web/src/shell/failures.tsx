import { Link } from '@tanstack/react-router';
import { Compass, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button, buttonClass } from '../ui/button.tsx';
import { EmptyState, messageOf } from '../ui/notes.tsx';
import { SoloPage } from '../ui/page.tsx';

export function Crash({ error }: { error: unknown }): ReactNode {
  return (
    <EmptyState
      icon={TriangleAlert}
      title="This page ran into a problem"
      action={<Button onClick={() => location.reload()}>Reload</Button>}
    >
      {messageOf(error)}
    </EmptyState>
  );
}

export function NotFound(): ReactNode {
  return (
    <SoloPage title="There is no such page" description="The link may be old or mistyped.">
      <Link to="/" className={`${buttonClass({ variant: 'primary' })} self-start`}>
        <Compass />
        Go to Quiver
      </Link>
    </SoloPage>
  );
}

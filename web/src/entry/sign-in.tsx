import type { ReactNode } from 'react';
import { SoloPage } from '../ui/page.tsx';

export function SignIn({ firstRun }: { firstRun: boolean }): ReactNode {
  return <SoloPage title={firstRun ? 'Welcome to Quiver' : 'Sign in'} />;
}

import { useSearch } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { SoloPage } from '../ui/page.tsx';

export function SetPassword(): ReactNode {
  const { name } = useSearch({ from: '/setup' });
  return <SoloPage title="Set your password" description={name} />;
}

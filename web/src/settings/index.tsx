import { useParams } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { Page } from '../ui/page.tsx';

export function Settings(): ReactNode {
  const { section } = useParams({ from: '/gate/shell/settings/$section' });
  return <Page title="Settings">{section}</Page>;
}

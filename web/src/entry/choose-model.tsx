import type { ReactNode } from 'react';
import { SoloPage } from '../ui/page.tsx';

export function ChooseModel(): ReactNode {
  return <SoloPage title="Choose a model" wide />;
}

import type { ReactNode } from 'react';

export function DeliverySettings(): ReactNode {
  return null;
}

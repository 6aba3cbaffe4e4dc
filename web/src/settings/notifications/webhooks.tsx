import type { ReactNode } from 'react';

export function WebhookSettings(): ReactNode {
  return null;
}

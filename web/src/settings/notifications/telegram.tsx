import type { ReactNode } from 'react';

export function TelegramSettings(): ReactNode {
  return null;
}

import type { LinkOptions } from '@tanstack/react-router';
import { type LucideIcon, SquarePen } from 'lucide-react';

/** The sidebar's navigation. A new page takes a line here and a route in router.tsx. */
export const PAGES: { label: string; icon: LucideIcon; link: LinkOptions }[] = [
  { label: 'New chat', icon: SquarePen, link: { to: '/' } },
];

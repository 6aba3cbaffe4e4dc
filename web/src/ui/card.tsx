import type { ComponentProps, ReactNode } from 'react';

/** It has no padding of its own, so that it can hold a divided list. */
export function Card({ className = '', ...rest }: ComponentProps<'div'>): ReactNode {
  return <div {...rest} className={`rounded-xl border bg-card ${className}`} />;
}

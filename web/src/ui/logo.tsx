import type { ReactNode } from 'react';
import icon from '../../static/icon.svg';

export function Logo({ className = 'size-7' }: { className?: string }): ReactNode {
  return <img src={icon} alt="" className={className} />;
}

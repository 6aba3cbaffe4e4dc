import { UserRound } from 'lucide-react';
import type { ReactNode } from 'react';

export function Avatar({ name, photo, large }: { name: string; photo?: string; large?: boolean }): ReactNode {
  const shape = `shrink-0 rounded-full ${large ? 'size-16 text-xl' : 'size-9 text-[0.8125rem]'}`;
  if (photo) return <img src={photo} alt="" className={`${shape} object-cover`} />;
  const [first = '', ...others] = name.match(/(?<=^|\s)\p{L}/gu) ?? [];
  return (
    <span aria-hidden className={`${shape} grid place-items-center bg-accent-tint font-medium text-accent uppercase`}>
      {first + (others.at(-1) ?? '') || <UserRound />}
    </span>
  );
}

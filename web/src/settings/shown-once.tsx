import { type ReactNode, useEffect, useRef } from 'react';
import { CopyButton } from '../ui/copy-button.tsx';

/** A secret that the server will not give again. Its copy button takes the focus. */
export function ShownOnce({ secret, copyLabel }: { secret: string; copyLabel: string }): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => box.current?.querySelector('button')?.focus(), []);
  return (
    <div ref={box} className="flex items-center gap-2 rounded-xl border bg-sunken py-2 pr-1.5 pl-3.5">
      <output className="min-w-0 flex-1 select-all break-all font-mono text-[0.8125rem]">{secret}</output>
      <CopyButton text={secret} label={copyLabel} />
    </div>
  );
}

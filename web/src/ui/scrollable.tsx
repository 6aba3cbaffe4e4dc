import { type ReactNode, useEffect, useRef } from 'react';

/** A box that scrolls. It is a tab stop only while it has something to scroll to. */
export function Scrollable({ className = '', children }: { className?: string; children: ReactNode }): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const box = ref.current;
    if (!box) return;
    const observer = new ResizeObserver(() => {
      if (box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight) box.tabIndex = 0;
      else box.removeAttribute('tabindex');
    });
    for (const element of [box, ...box.children]) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return (
    <div ref={ref} className={`relative overflow-auto -outline-offset-2 ${className}`}>
      {children}
    </div>
  );
}

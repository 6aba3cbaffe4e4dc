import { useQuery } from '@tanstack/react-query';
import { memo, type ReactNode, useDeferredValue } from 'react';
import { CopyButton } from '../ui/copy-button.tsx';
import { Scrollable } from '../ui/scrollable.tsx';

const MAX_HIGHLIGHTED_CHARS = 30_000;

const Highlighted = memo(function Highlighted({ code, language }: { code: string; language: string }): ReactNode {
  const { data } = useQuery({
    queryKey: ['highlighter'],
    queryFn: () => import('./highlight.tsx'),
    staleTime: 'static',
  });
  return data ? data.highlight(code, language) : code;
});

export function CodeBlock({ code, language }: { code: string; language?: string }): ReactNode {
  // Highlighting follows when there is time, so neither a long session nor a fast model waits for it.
  const settled = useDeferredValue(code, '');
  const highlighted = language && code.length <= MAX_HIGHLIGHTED_CHARS && code.startsWith(settled) ? settled : '';
  return (
    <div className="overflow-hidden rounded-xl border bg-sunken" dir="ltr">
      <div className="flex items-center justify-between pt-1 pr-1 pl-3.5 text-muted text-xs">
        <span className="truncate">{language || 'text'}</span>
        <CopyButton text={code} label="Copy code" />
      </div>
      <Scrollable>
        <pre className="w-fit px-3.5 pt-0.5 pb-3 text-[0.8125rem] leading-relaxed">
          {language && highlighted && <Highlighted code={highlighted} language={language} />}
          {code.slice(highlighted.length)}
        </pre>
      </Scrollable>
    </div>
  );
}

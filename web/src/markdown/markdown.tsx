import type { Token } from 'marked';
import { memo, type ReactNode, useMemo, useRef } from 'react';
import { type Blocks, blocksOf } from './blocks.ts';
import { render } from './render.tsx';

const Block = memo(({ token }: { token: Token }): ReactNode => render([token]));

/** Markdown as React elements. Nothing in it can become HTML or load anything. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const before = useRef<Blocks>(undefined);
  const { tokens } = useMemo(() => {
    before.current = blocksOf(text, before.current);
    return before.current;
  }, [text]);
  return (
    <div className="prose" dir="auto">
      {tokens.map((token, index) => (
        <Block key={index} token={token} />
      ))}
    </div>
  );
});

import { type ReactNode, useMemo, useState } from 'react';
import type { Change } from '../../../../src/core/change.ts';
import { inert } from '../../../../src/core/inert.ts';
import { plural } from '../../../../src/core/text.ts';
import { Scrollable } from '../../ui/scrollable.tsx';
import { useShortPath } from '../state/chat.ts';

const FOLDED_LINES = 14;

interface Line {
  /** `+`, `-`, a space, or nothing for a line that is no part of the file. */
  sign: string;
  text: string;
  before?: number;
  after?: number;
}

function linesOf(diff: string): Line[] {
  let [before, after] = [1, 1];
  const rows = diff ? inert(diff).replace(/\n$/, '').split('\n') : [];
  return rows.flatMap((row, index): Line[] => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(row);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      return index === 0 ? [] : [{ sign: '', text: '⋯' }];
    }
    const sign = /^[-+ ]/.exec(row)?.[0];
    if (!sign) return [{ sign: '', text: row }];
    return [
      {
        sign,
        text: row.slice(1),
        before: sign === '+' ? undefined : before++,
        after: sign === '-' ? undefined : after++,
      },
    ];
  });
}

const TINTS: Record<string, string> = { '+': 'bg-accent-tint', '-': 'bg-danger-tint', '': 'text-muted' };
const ACTIONS = { created: 'new', modified: '', deleted: 'deleted' };
const NUMBER = 'w-8 shrink-0 select-none pr-1.5 text-right text-muted';

/** One change, with its line numbers before and after. With `whole` a long one scrolls instead of folding. */
export function Diff({ change, whole = false }: { change: Change; whole?: boolean }): ReactNode {
  const short = useShortPath();
  const lines = useMemo(() => linesOf(change.diff), [change.diff]);
  const [open, setOpen] = useState(false);
  const isLong = lines.length > FOLDED_LINES + 2;
  const folds = isLong && !whole;
  const scrolls = isLong && whole;
  const [added, removed] = ['+', '-'].map((sign) => lines.filter((line) => line.sign === sign).length);
  return (
    <figure className="border-t font-mono text-xs leading-5">
      <figcaption className="flex items-baseline gap-2 bg-sunken px-3.5 py-1.5">
        <span className="wrap-anywhere min-w-0">{inert(short(change.path))}</span>
        <span className="flex-1 font-sans text-muted">{ACTIONS[change.action]}</span>
        {Boolean(added) && <span className="text-accent">+{added}</span>}
        {Boolean(removed) && <span className="text-danger">−{removed}</span>}
      </figcaption>
      <Scrollable className={scrolls ? 'max-h-62' : ''}>
        {(folds && !open ? lines.slice(0, FOLDED_LINES) : lines).map(({ sign, text, before, after }, index) => (
          <div key={index} className={`flex pr-3 ${TINTS[sign] ?? ''}`}>
            <span aria-hidden className={`${NUMBER} max-sm:hidden`}>
              {before}
            </span>
            <span aria-hidden className={NUMBER}>
              {after}
            </span>
            <span className={`w-5 shrink-0 select-none text-center ${sign === '+' ? 'text-accent' : 'text-danger'}`}>
              {sign}
            </span>
            <span className="wrap-anywhere min-w-0 whitespace-pre-wrap">{text}</span>
          </div>
        ))}
      </Scrollable>
      {scrolls && (
        <p className="border-t bg-sunken py-1.5 text-center font-sans text-muted">
          Scroll to read all {plural(lines.length, 'line')}
        </p>
      )}
      {folds && (
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="w-full border-t py-1.5 pointer-coarse:py-2.5 font-sans text-muted -outline-offset-2 hover:bg-sunken"
        >
          {open ? 'Show less' : `Show ${plural(lines.length - FOLDED_LINES, 'more line')}`}
        </button>
      )}
    </figure>
  );
}

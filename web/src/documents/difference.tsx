import { Fragment, type ReactNode, useMemo } from 'react';
import { head, tail } from '../../../src/core/text.ts';
import { type Edit, passagesBetween, withLf } from './merge.ts';

const CONTEXT_CHARS = 160;
const MAX_SHOWN_EDITS = 2000;

/** Edits with only a space or two between them are easier to read as one. */
function joinNeighbours(base: string, edits: Edit[]): Edit[] {
  const joined: Edit[] = [];
  for (const edit of edits) {
    const last = joined.at(-1);
    const gap = base.slice(last?.to, edit.from);
    if (last && /^ {0,2}$/.test(gap)) Object.assign(last, { to: edit.to, insert: last.insert + gap + edit.insert });
    else joined.push({ ...edit });
  }
  return joined;
}

function Unchanged({ text, first, last }: { text: string; first?: boolean; last?: boolean }): ReactNode {
  if (text.length <= 3 * CONTEXT_CHARS) return text;
  return (
    <>
      {!first && head(text, CONTEXT_CHARS)}
      <span className="block select-none py-1 text-muted">⋯</span>
      {!last && tail(text, CONTEXT_CHARS)}
    </>
  );
}

/** Two texts as one, with what went struck out and what came underlined. */
export function Difference({ before, after }: { before: string; after: string }): ReactNode {
  const base = useMemo(() => withLf(before), [before]);
  const all = useMemo(() => joinNeighbours(base, passagesBetween(base, withLf(after)).flat()), [base, after]);
  const edits = all.slice(0, MAX_SHOWN_EDITS);
  if (edits.length === 0) return <p className="text-muted">No difference, unless in line endings.</p>;
  return (
    <p dir="auto" className="wrap-anywhere whitespace-pre-wrap leading-relaxed">
      {edits.map(({ from, to, insert }, index) => (
        <Fragment key={index}>
          <Unchanged text={base.slice(edits[index - 1]?.to, from)} first={index === 0} />
          {to > from && <del className="me-0.5 rounded-sm bg-danger-tint text-danger">{base.slice(from, to)}</del>}
          {insert && (
            <ins className="rounded-sm bg-accent-tint text-accent decoration-accent/40 underline-offset-3">
              {insert}
            </ins>
          )}
        </Fragment>
      ))}
      {all.length > edits.length ? (
        <span className="block pt-2 text-muted">There are more changes than can be shown.</span>
      ) : (
        <Unchanged text={base.slice(edits.at(-1)?.to)} last />
      )}
    </p>
  );
}

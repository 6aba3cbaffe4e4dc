import { csvParseRows, tsvParseRows } from 'd3-dsv';
import { type ReactNode, useMemo, useState } from 'react';
import { count } from '../../../src/core/text.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { Button } from '../ui/button.tsx';

const PAGE = 200;
const CELL = 'max-w-96 whitespace-pre-wrap border-r border-b px-3 py-1.5 text-start align-top last:border-r-0';

/** What the view of a language is called, for those that have one besides the editor. */
export const previewName = (language: string): string | undefined =>
  language === 'markdown' ? 'Preview' : language === 'csv' || language === 'tsv' ? 'Table' : undefined;

function Table({ text, language }: { text: string; language: string }): ReactNode {
  const [header = [], ...rows] = useMemo(
    () => (language === 'tsv' ? tsvParseRows : csvParseRows)(text),
    [text, language],
  );
  const [shown, setShown] = useState(PAGE);
  return (
    <div className="w-fit min-w-full text-sm">
      <table className="w-max min-w-full border-separate border-spacing-0 tabular-nums">
        <thead>
          <tr>
            {header.map((cell, column) => (
              <th key={column} scope="col" dir="auto" className={`${CELL} sticky top-0 bg-sunken font-semibold`}>
                {cell}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row, index) => (
            <tr key={index}>
              {row.map((cell, column) => (
                <td key={column} dir="auto" className={CELL}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > shown && (
        <Button size="sm" className="m-3" onClick={() => setShown(2 * shown)}>
          Show more of the {count(rows.length)} rows
        </Button>
      )}
    </div>
  );
}

export function Preview({ text, language }: { text: string; language: string }): ReactNode {
  if (!text.trim()) return <p className="p-5 text-muted">There is nothing to show yet.</p>;
  if (language !== 'markdown') return <Table text={text} language={language} />;
  return (
    <div className="mx-auto max-w-186 px-5 pt-4 pb-12">
      <Markdown text={text} />
    </div>
  );
}

import type { ReactNode } from 'react';

const ADDRESS = /(https?:\/\/[^\s<>"\p{C}]*[^\s<>"\p{C}.,;:!?)\]'])/u;

/** Plain text in which web addresses can be followed. */
export function LinkedText({ text }: { text: string }): ReactNode {
  return text.split(ADDRESS).map((part, index) =>
    index % 2 === 0 || !URL.canParse(part) || new URL(part).username ? (
      part
    ) : (
      <a key={index} href={part} title={new URL(part).href} target="_blank" rel="noreferrer" className="link">
        {part}
      </a>
    ),
  );
}

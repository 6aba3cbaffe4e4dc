import type { RootContent } from 'hast';
import { common, createLowlight } from 'lowlight';
import type { ReactNode } from 'react';

const lowlight = createLowlight(common);

function spans(nodes: RootContent[]): ReactNode {
  return nodes.map((node, index) => {
    if (node.type !== 'element') return node.type === 'text' ? node.value : null;
    return (
      <span key={index} className={[node.properties.className].flat().join(' ')}>
        {spans(node.children)}
      </span>
    );
  });
}

export function highlight(code: string, language: string): ReactNode {
  return lowlight.registered(language) ? spans(lowlight.highlight(language, code).children) : code;
}

import { expect, test } from 'vitest';
import { signatureOf } from '../src/agent/arguments.ts';
import { Scalars } from '../src/config/schema.ts';
import { argumentsOf } from '../src/core/tool-spec.ts';
import { ROUTES } from '../src/surfaces/http/api/index.ts';
import { builtinTools } from '../src/tools/catalog.ts';

const code = (text) => `\`${text}\``;
const table = (titles, rows) =>
  [titles, titles.map(() => '---'), ...rows]
    .map((row) => `| ${row.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');

const WHO = { public: 'anyone', user: 'users', admin: 'admins' };

function toolRow(tool) {
  const notes = [
    tool.aliases?.length && `Alias: ${tool.aliases.map(code).join(', ')}.`,
    tool.coveredBy?.length && `Disabled with ${tool.coveredBy.map(code).join(' or ')}.`,
  ];
  return [
    code(tool.name),
    code(signatureOf(argumentsOf(tool))),
    [tool.description, ...notes].filter(Boolean).join(' '),
  ];
}

test('docs/reference.md is what the schemas say', async () => {
  const keys = Object.entries(Scalars.shape).map(([key, schema]) => [
    code(key),
    code(`QUIVER_${key.toUpperCase()}`),
    schema.unwrap().description,
  ]);
  const families = [...new Set(builtinTools.map((tool) => tool.family))].flatMap((family) => [
    `### ${family.name}`,
    table(['Tool', 'Arguments', ''], builtinTools.filter((tool) => tool.family === family).map(toolRow)),
  ]);
  const page = [
    '# Reference',
    'Generated from the schemas by `npm test -- reference --update`.',
    '## Settings',
    table(['Key', 'Variable', ''], keys),
    '## Tools',
    '`?` marks an optional argument.',
    ...families,
    '## Routes',
    table(
      ['Route', 'For', ''],
      Object.entries(ROUTES).map(([key, { access, summary }]) => [code(key), WHO[access], summary]),
    ),
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot('../docs/reference.md');
});

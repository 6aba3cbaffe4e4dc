import * as z from 'zod';
import { QuiverError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { defineTool } from '../../core/tool.ts';
import { calculate } from './calculate.ts';
import { runIsolated } from './isolate.ts';

const MAX_LENGTH = 20_000;
const TOO_PRECISE = 'Logarithms, angles and fractional powers take numbers of up to about 200 digits.';

/** How people and other languages write what mathjs spells differently. */
const SPELLINGS: [RegExp, string][] = [
  [/\*\*/g, '^'],
  [/[×·]|(?<=[\d)] )x(?= [\d(])/g, '*'],
  [/÷/g, '/'],
  [/−/g, '-'],
  [/π/g, 'pi'],
  [/°([CF])/g, ' deg$1'],
  [/°/g, ' deg'],
  [/(?:%|\bpercent) of\b/g, '% *'],
  [/\b[Mm]ath\./g, ''],
  [/= ?\??$/, ''],
];

const JOB = {
  // The single-file build loads ten times as fast as the package's main entry.
  library: 'mathjs/lib/browser/math.js',
  run: calculate,
  output: z.object({ expression: z.string(), result: z.string(), exact: z.boolean() }),
  advice: 'Use smaller numbers or matrices.',
};

/** A comma between digits may group thousands, mark decimals or separate arguments. Only the last is accepted. */
function rejectAmbiguousComma(expression: string): void {
  let depth = 0;
  const spacedElsewhere = expression.includes(', ');
  for (const [token] of expression.matchAll(/[()[\]]|\d+(?:,\d+)*/g)) {
    if ('(['.includes(token)) depth++;
    else if (')]'.includes(token)) depth--;
    else if (
      token.includes(',') &&
      (depth === 0 || /,0\d/.test(token) || (spacedElsewhere && /,\d{3}\b/.test(token)))
    ) {
      throw new QuiverError(
        `The comma in ${oneLine(token, 40)} is ambiguous. Write numbers like 1234.5, and put a space after commas in lists.`,
      );
    }
  }
}

/** mathjs would read `15% - 3` as the remainder of 15 divided by -3. */
function rejectAmbiguousPercent(expression: string): void {
  if (!/[\d)]%\s*[+-]/.test(expression)) return;
  throw new QuiverError('% before + or - is ambiguous. Write a percentage like 0.15, and a remainder like mod(15, 4).');
}

export const mathEval = defineTool({
  name: 'math_eval',
  description: 'Calculate exactly, or convert units.',
  input: z.object({
    expression: z.string().max(MAX_LENGTH).describe('Like 2^10 / 3 or 5 km to mi'),
  }),
  effects: () => [],
  async run({ expression }, { signal }) {
    const source = SPELLINGS.reduce((text, [from, to]) => text.replace(from, to), expression.trim());
    rejectAmbiguousComma(source);
    rejectAmbiguousPercent(source);
    const answer = await runIsolated(JOB, source, signal).catch((error: unknown) => {
      if (!(error instanceof QuiverError)) throw error;
      const cause = error.message.includes('Precision limit') ? TOO_PRECISE : oneLine(error.message, 300);
      throw new QuiverError(`Cannot calculate "${oneLine(expression, 80)}": ${cause}`);
    });
    const outcome = answer.exact ? `= ${answer.result}` : `≈ ${answer.result} (rounded)`;
    return { text: `${oneLine(answer.expression, 200)} ${outcome}`, data: { ...answer } };
  },
});

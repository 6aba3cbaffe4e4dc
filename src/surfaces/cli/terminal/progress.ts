import type { Progress } from '../../../core/model.ts';
import { byteSize, oneLine } from '../../../core/text.ts';
import { note } from './screen.ts';
import { Spinner } from './spinner.ts';
import { isRich } from './style.ts';

const BAR_CELLS = 20;

function describe({ done = 0, total }: Progress): string {
  if (!total) return '';
  const share = Math.min(1, done / total);
  const bar = '#'.repeat(Math.floor(share * BAR_CELLS)).padEnd(BAR_CELLS, '-');
  return `[${bar}] ${Math.floor(share * 100)}%  ${byteSize(done)} of ${byteSize(total)}`;
}

/** Shows the steps of slow work: a moving bar in a terminal, and elsewhere a line for each tenth. */
export async function withProgress<Result>(
  work: (onProgress: (progress: Progress) => void) => Promise<Result>,
): Promise<Result> {
  const spinner = new Spinner();
  let last = { label: '', tenth: 0 };
  try {
    return await work((progress) => {
      const { label, done = 0, total } = progress;
      const tenth = total ? Math.floor((10 * done) / total) : 0;
      if (label !== last.label) note(oneLine(label, 200));
      else if (tenth > last.tenth && !isRich(process.stderr)) note(describe(progress));
      last = { label, tenth };
      spinner.show(describe(progress));
    });
  } finally {
    spinner.stop();
  }
}

import { folded, head } from '../../core/text.ts';

const RESERVED_ON_WINDOWS = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/** A title as a file name, without an extension, that is safe on any system and not yet in `taken`, to which it is added. */
export function portableName(title: string, taken: Set<string>): string {
  const safe = title
    .toWellFormed()
    .replace(/[\s\p{Cc}\p{Cf}<>:"/\\|?*]+/gu, ' ')
    .replace(/^[. -]+/, '');
  const stem =
    head(safe, 70)
      .replace(/[. ]+$/, '')
      .replace(RESERVED_ON_WINDOWS, '$1_$2') || 'Untitled';
  let name = stem;
  for (let copy = 2; taken.has(folded(name)); copy++) name = `${stem} (${copy})`;
  taken.add(folded(name));
  return name;
}

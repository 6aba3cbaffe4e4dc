import { resolve } from 'node:path';
import { QuiverError } from '../../../core/errors.ts';
import { inert } from '../../../core/inert.ts';
import { plural } from '../../../core/text.ts';
import { expandHome } from '../../../host/workspace.ts';
import { importNotes } from '../../../tools/notes/transfer.ts';
import { importSkills } from '../../../tools/skills/transfer.ts';
import { EXIT } from '../exit-codes.ts';
import type { Options } from '../flags.ts';
import { readSources, type Sources } from '../import-sources.ts';
import { note, print, warn } from '../terminal/screen.ts';
import { userNamed, withStore } from '../with-store.ts';

/** Exits with 1 where anything was left out. Everything is read before anything is stored, so a wrong path changes nothing. */
export function importAll(paths: string[], options: Options): Promise<number> {
  return withStore(async (store, config) => {
    const user = await userNamed(store, options.user);
    const data = store.of(user.id).data(user.timezone ?? config.timezone);
    const all: Sources[] = [];
    for (const path of paths) all.push(await readSources(resolve(expandHome(path))));
    if (all.every(({ notes, skills, skipped }) => notes.length + skills.length + skipped.length === 0)) {
      throw new QuiverError('There is nothing to import there: no .md or .txt file, and no SKILL.md.');
    }
    let failures = 0;
    for (const sources of all) {
      const [notes, skills] = [await importNotes(data, sources.notes), await importSkills(data, sources.skills)];
      for (const path of notes.imported) print(inert(`note   ${path}`));
      for (const name of skills.imported) print(inert(`skill  ${name}`));
      const skipped = [...sources.skipped, ...notes.skipped, ...skills.skipped];
      for (const { path, why } of skipped) warn(`Skipped ${path}: ${why}`);
      failures += skipped.length;
      const others = sources.others > 0 ? ` ${plural(sources.others, 'other file')} did not count.` : '';
      note(
        `Imported ${plural(notes.imported.length, 'note')} and ${plural(skills.imported.length, 'skill')}.${others}`,
      );
      if (skills.imported.length > 0)
        note('An imported skill is a draft. Read it, then publish it on the Skills page or with manage_skills.');
    }
    return failures > 0 ? EXIT.failed : EXIT.done;
  });
}

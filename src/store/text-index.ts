import { sql } from 'kysely';
import type { SearchOptions } from '../core/shelf.ts';
import type { Database } from './database.ts';

/** Full-text search over one user's things. A thing has a `kind` and a `ref`, and is indexed as passages. */
export interface TextIndex {
  /** Adds or replaces the passage that has this number within its thing. */
  put(kind: string, ref: string, part: number, text: string): Promise<void>;
  remove(kind: string, ref: string): Promise<void>;
  /** The things with a passage that has every word, best first. A word may be the start of one; case and accents do not count. */
  search(
    kind: string,
    words: string,
    options: SearchOptions,
  ): Promise<{ ref: string; part: number; excerpt: string }[]>;
}

const BREAK = '\u200b';
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;
const MAX_WORDS = 20;

/** The tokenizer splits at spaces, so in scripts that have none each character is made a word. SQLite ends text at a NUL. */
const tokenizable = (text: string): string => text.replace(UNSPACED, `${BREAK}$&${BREAK}`).replaceAll('\0', ' ');

/** Each word is quoted, so that nothing a user types is read as the query language. */
function queryOf(words: string, match: 'all' | 'any'): string {
  return words
    .split(/\s+/)
    .filter((word) => /[\p{L}\p{N}]/u.test(word))
    .slice(0, MAX_WORDS)
    .map((word) => `"${tokenizable(word).replaceAll('"', '""')}"*`)
    .join(match === 'all' ? ' ' : ' OR ');
}

export function textIndex(db: Database, userId: string): TextIndex {
  return {
    async put(kind, ref, part, text) {
      await db
        .insertInto('passages')
        .values({ user_id: userId, kind, ref, part, text: tokenizable(text) })
        .onConflict((conflict) =>
          conflict.columns(['user_id', 'kind', 'ref', 'part']).doUpdateSet({ text: tokenizable(text) }),
        )
        .execute();
    },
    async remove(kind, ref) {
      await db
        .deleteFrom('passages')
        .where((where) => where.and({ user_id: userId, kind, ref }))
        .execute();
    },
    async search(kind, words, { limit, match = 'all' }) {
      const query = queryOf(words, match);
      if (!query) return [];
      // Beside min(), SQLite gives the other columns of the row that has the minimum.
      const { rows } = await sql<{ ref: string; part: number; excerpt: string }>`
        with best as (
          select passages.id, ref, part, min(rank) as score
          from passage_words join passages on passages.id = passage_words.rowid
          where passage_words match ${query} and user_id = ${userId} and kind = ${kind}
          group by ref order by score limit ${limit}
        )
        select ref, part, snippet(passage_words, 0, '', '', '…', 16) as excerpt
        from best cross join passage_words on passage_words.rowid = best.id
        where passage_words match ${query} order by score`.execute(db);
      return rows.map((row) => ({ ...row, excerpt: row.excerpt.replaceAll(BREAK, '') }));
    },
  };
}

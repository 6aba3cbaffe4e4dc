import type { PortableFile, UserData } from '../../core/shelf.ts';
import { DOCUMENT } from './document.ts';
import { fileNameOf } from './formats.ts';
import { contentAt, versionsOf } from './versions.ts';

/** Each document as a file, and beside it a folder with every version and a `document.json` that holds the rest. */
export async function* exportDocuments(data: UserData): AsyncIterable<PortableFile> {
  const shelf = data.shelf(DOCUMENT);
  const taken = new Set<string>();
  for await (const { id, state, createdAt, updatedAt } of shelf.all()) {
    const { title, language, content, suggestions, envelope } = state;
    const { stem, extension } = fileNameOf(state, taken);
    yield { path: stem + extension, content: Buffer.from(content), modifiedAt: updatedAt };
    const versions = [];
    for (const [index, { version, source, at }] of (await versionsOf(shelf, id)).entries()) {
      const file = String(index + 1).padStart(4, '0') + extension;
      const text = await contentAt(shelf, id, version);
      versions.push({ file, source, at });
      yield { path: `${stem}.history/${file}`, content: Buffer.from(text), modifiedAt: at };
    }
    const facts = JSON.stringify(
      { id, title, language, createdAt, updatedAt, versions, suggestions, envelope },
      null,
      2,
    );
    yield { path: `${stem}.history/document.json`, content: Buffer.from(`${facts}\n`), modifiedAt: updatedAt };
  }
}

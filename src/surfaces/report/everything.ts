import type { Config } from '../../config/load.ts';
import type { LoggedEvent } from '../../core/event.ts';
import type { PortableFile } from '../../core/shelf.ts';
import type { User } from '../../core/user.ts';
import type { Store, UserStore } from '../../store/index.ts';
import { exportCalendars } from '../../tools/calendar/transfer.ts';
import { exportContacts } from '../../tools/contacts/transfer.ts';
import { exportDocuments } from '../../tools/documents/transfer.ts';
import { portableName } from '../../tools/items/portable.ts';
import { exportMemory } from '../../tools/memory/transfer.ts';
import { exportNotes } from '../../tools/notes/transfer.ts';
import { exportSkills } from '../../tools/skills/transfer.ts';
import { exportTasks } from '../../tools/tasks/transfer.ts';
import { jsonLinesOf, transcriptOf } from './transcript.ts';

const FAMILIES = {
  notes: exportNotes,
  documents: exportDocuments,
  memory: exportMemory,
  skills: exportSkills,
  tasks: exportTasks,
  calendars: exportCalendars,
  contacts: exportContacts,
};

const json = (value: unknown): Uint8Array => Buffer.from(`${JSON.stringify(value, null, 2)}\n`);

/** An event holds only the two ends of a long attachment or result. */
const artifactsIn = (events: LoggedEvent[]): string[] =>
  events
    .flatMap((event) => (event.type === 'input' ? event.attachments : event.type === 'call_finished' ? [event] : []))
    .flatMap(({ artifact }) => artifact ?? []);

async function* exportChats({ sessions, blobs }: UserStore): AsyncIterable<PortableFile> {
  const taken = new Set<string>();
  const index = [];
  for (const session of await sessions.list({ limit: Number.MAX_SAFE_INTEGER })) {
    const { status: _, ...about } = session;
    const [events, modifiedAt] = [await sessions.events(session.id), session.updatedAt];
    const name = portableName(`${session.createdAt.slice(0, 10)} ${session.title}`, taken);
    index.push({ ...about, file: `${name}.md` });
    yield { path: `${name}.md`, content: Buffer.from(`${transcriptOf(session, events)}\n`), modifiedAt };
    yield { path: `events/${session.id}.jsonl`, content: Buffer.from(jsonLinesOf(session, events)), modifiedAt };
    for (const id of new Set(artifactsIn(events))) {
      const content = await blobs.get(session.id, id);
      if (content) yield { path: `events/${session.id}/${id}.txt`, content };
    }
  }
  yield { path: 'index.json', content: json(index) };
}

async function* below(folder: string, files: AsyncIterable<PortableFile>): AsyncIterable<PortableFile> {
  for await (const file of files) yield { ...file, path: `${folder}/${file.path}` };
}

/** All that Quiver stores for one user, in open formats. No password, token or key is among it. */
export async function* everythingOf(store: Store, user: User, config: Config): AsyncIterable<PortableFile> {
  const own = store.of(user.id);
  const data = own.data(user.timezone ?? config.timezone);
  const { name, role, families, timezone, toolsOff, createdAt } = user;
  yield {
    path: 'account.json',
    content: json({ name, role, families, timezone, toolsOff, createdAt, grants: await own.grants.list() }),
  };
  for (const [folder, filesOf] of Object.entries(FAMILIES)) yield* below(folder, filesOf(data));
  yield* below('chats', exportChats(own));
}

import { QuiverError } from '../../core/errors.ts';
import type { ToolContext } from '../../core/tool.ts';
import { exactText, requireSize } from './content.ts';
import { type Entry, type PlannedWrite, readEntry, sameEntry } from './entry.ts';
import { notFound } from './locate.ts';

/** Every file of a call is held in memory until all are written. */
const MAX_TOTAL_BYTES = 200_000_000;

const sizeOf = (entry: Entry | undefined): number => (entry?.kind === 'file' ? entry.bytes.length : 0);

/** Changes to files, held in memory. Each step sees the steps before it. All paths are real. */
export class Draft {
  readonly #writes = new Map<string, PlannedWrite>();
  readonly #context: ToolContext;
  #bytesHeld = 0;

  constructor(context: ToolContext) {
    this.#context = context;
  }

  async get(path: string): Promise<Entry | undefined> {
    return (await this.#track(path)).after;
  }

  async require(path: string): Promise<Entry> {
    const entry = await this.get(path);
    if (!entry) throw await notFound(path, this.#context);
    return entry;
  }

  async set(path: string, entry: Entry | undefined): Promise<void> {
    requireSize(`The new ${this.#context.workspace.show(path)}`, sizeOf(entry));
    const write = await this.#track(path);
    this.#hold(Math.max(0, sizeOf(entry) - sizeOf(write.after)));
    write.after = entry;
  }

  /** The text of a file that exists and can be written back without loss. */
  async readText(path: string): Promise<string> {
    const entry = await this.require(path);
    const name = this.#context.workspace.show(path);
    if (entry.kind === 'link') throw new QuiverError(`${name} is a link. Move it and change its file separately.`);
    return exactText(name, entry.bytes);
  }

  /** Replaces a file's content and keeps its mode and owner. */
  async writeText(path: string, text: string): Promise<void> {
    const { before, after } = await this.#track(path);
    const entry = after ?? before;
    await this.set(path, { ...(entry?.kind === 'file' && entry), kind: 'file', bytes: Buffer.from(text) });
  }

  /** The writes that would change something. */
  plan(): PlannedWrite[] {
    return [...this.#writes.values()].filter(({ before, after }) => !sameEntry(before, after));
  }

  #hold(bytes: number): void {
    this.#bytesHeld += bytes;
    requireSize('This set of files', this.#bytesHeld, MAX_TOTAL_BYTES);
  }

  async #track(path: string): Promise<PlannedWrite> {
    this.#context.signal.throwIfAborted();
    const known = this.#writes.get(path);
    if (known) return known;
    const before = await readEntry(path, this.#context.workspace.show(path));
    this.#hold(sizeOf(before));
    const write = { path, before, after: before };
    this.#writes.set(path, write);
    return write;
  }
}

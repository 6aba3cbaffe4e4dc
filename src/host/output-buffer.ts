import { byteSize } from '../core/text.ts';

export const isContinuation = (byte: number | undefined): boolean => byte !== undefined && (byte & 0xc0) === 0x80;

/** Keeps the first and last `keep` bytes of a stream of any length. */
export class OutputBuffer {
  /** Bytes seen in all. */
  size = 0;
  readonly #head: Buffer;
  readonly #ring: Buffer;

  constructor(keep: number) {
    this.#head = Buffer.allocUnsafeSlow(keep);
    this.#ring = Buffer.allocUnsafeSlow(keep);
  }

  /** Bytes that were let go from the middle. */
  get dropped(): number {
    return Math.max(0, this.size - this.#head.length - this.#ring.length);
  }

  write(chunk: Buffer): void {
    const keep = this.#head.length;
    for (let from = 0; from < chunk.length; ) {
      const copied =
        this.size < keep
          ? chunk.copy(this.#head, this.size, from)
          : chunk.copy(this.#ring, (this.size - keep) % keep, from);
      from += copied;
      this.size += copied;
    }
  }

  /** What was kept. Where the middle is missing a line says so, and no character is split on either side of it. */
  text(): string {
    const keep = this.#head.length;
    if (this.dropped === 0) return Buffer.concat([this.#head, this.#ring], this.size).toString();
    const seam = (this.size - keep) % keep;
    const end = Buffer.concat([this.#ring.subarray(seam), this.#ring.subarray(0, seam)]);
    let first = 0;
    while (first < 3 && isContinuation(end[first])) first++;
    const start = new TextDecoder('utf-8', { ignoreBOM: true }).decode(this.#head, { stream: true });
    return `${start}\n[${byteSize(this.dropped)} of output were not kept]\n${end.subarray(first).toString()}`;
  }
}

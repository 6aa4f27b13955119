const NEWLINE = 0x0a;
const KEPT_BYTES = 256;

/** A line, or only the two ends of one that is too long to hold. */
export type InputLine = string | { head: string; tail: string };

/** Cuts a stream into lines, and never holds more than one line's limit. */
export class Lines {
  readonly #mostBytes: number;
  #parts: Buffer[] = [];
  #size = 0;
  #head: string | undefined;

  constructor(mostBytes: number) {
    this.#mostBytes = mostBytes;
  }

  /** The lines that the chunk completes. */
  *add(chunk: Buffer): Generator<InputLine> {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.#keep(chunk.subarray(start, end));
      start = end + 1;
      yield this.take();
    }
    this.#keep(chunk.subarray(start));
  }

  /** What has come since the last line's end. */
  take(): InputLine {
    const [head, text] = [this.#head, Buffer.concat(this.#parts).toString()];
    this.#parts = [];
    this.#size = 0;
    this.#head = undefined;
    return head === undefined ? text : { head, tail: text };
  }

  #keep(part: Buffer): void {
    this.#parts.push(part);
    this.#size += part.length;
    if (this.#size <= this.#mostBytes) return;
    const held = Buffer.concat(this.#parts);
    this.#head ??= held.toString("utf8", 0, KEPT_BYTES);
    this.#parts = [held.subarray(-KEPT_BYTES)];
  }
}

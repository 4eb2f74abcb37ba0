/** Splits a worker's output into messages. A message is two lengths, then JSON, then a binary payload. */

export interface Message {
  json: unknown;
  payload: Buffer;
}

const START_MARK = Buffer.from("\0clipwright\0");
const LENGTHS_BYTES = 8;

export class MessageReader {
  #chunks: Buffer[] = [];
  #size = 0;
  #needed = LENGTHS_BYTES;
  #started = false;

  /** `onBanner` gets whatever Blender printed before the worker took over its output. */
  constructor(private readonly onBanner: (bytes: Buffer) => void) {}

  *push(chunk: Buffer): Iterable<Message> {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (!this.#started) this.#skipBanner(chunk);
    while (this.#started && this.#size >= this.#needed) {
      const bytes = Buffer.concat(this.#chunks);
      const jsonEnd = LENGTHS_BYTES + bytes.readUInt32LE(0);
      const end = jsonEnd + bytes.readUInt32LE(4);
      const whole = bytes.length >= end;
      this.#keep(whole ? bytes.subarray(end) : bytes);
      this.#needed = whole ? LENGTHS_BYTES : end;
      if (whole)
        yield {
          json: JSON.parse(bytes.toString("utf8", LENGTHS_BYTES, jsonEnd)),
          payload: bytes.subarray(jsonEnd, end),
        };
    }
  }

  #skipBanner(chunk: Buffer): void {
    const bytes = Buffer.concat(this.#chunks);
    const mark = bytes.indexOf(START_MARK);
    this.#started = mark >= 0;
    if (!this.#started) this.onBanner(chunk);
    this.#keep(bytes.subarray(this.#started ? mark + START_MARK.length : -START_MARK.length));
  }

  #keep(bytes: Buffer): void {
    this.#chunks = [bytes];
    this.#size = bytes.length;
  }
}

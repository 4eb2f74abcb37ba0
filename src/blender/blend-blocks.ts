/** Reads the blocks of a .blend file, using the description of its structures (SDNA) at the end of the file. */

import { gunzipSync } from "node:zlib";

export interface Block {
  /** Such as "GLOB" or "LI". */
  code: string;
  /** The index of the block's structure in the SDNA. */
  structure: number;
  start: number;
}

/** Where a field is in its structure, in bytes. */
export interface Field {
  offset: number;
  size: number;
}

/** Blender compresses a whole file with Zstandard, or before 3.0 with gzip. */
export async function unpackBlend(bytes: Buffer): Promise<Buffer> {
  const magic = bytes.toString("hex", 0, 4);
  if (magic.startsWith("1f8b")) return gunzipSync(bytes);
  if (magic !== "28b52ffd") return bytes;
  const plain = (await import("fzstd")).decompress(bytes);
  return Buffer.from(plain.buffer, plain.byteOffset, plain.length);
}

/** The constructor throws if the file is damaged. */
export class BlendBlocks {
  readonly blocks: Block[] = [];
  readonly #view: DataView;
  readonly #isLittleEndian: boolean;
  readonly #pointerBytes: number;
  /** For each structure, the size of each field's type and the field's declaration, such as `*name[4]`. */
  readonly #structures: [number, string][][];

  constructor(
    private readonly bytes: Buffer,
    wantedCodes: readonly string[],
  ) {
    const header = /^BLENDER(?:([_-])([vV])\d{3}|17-01v\d{4})/.exec(bytes.toString("latin1", 0, 17));
    if (!header) throw new RangeError("The header is not that of a known .blend file.");
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#isLittleEndian = header[2] !== "V";
    this.#pointerBytes = header[1] === "_" ? 4 : 8;
    this.#structures = this.#readStructures(this.#walk(header[0].length, header[1] === undefined, wantedCodes));
  }

  field(block: Block, name: string): Field | undefined {
    let offset = 0;
    for (const [typeBytes, declaration] of this.#structures[block.structure]) {
      const lengths = [...declaration.matchAll(/\[(\d+)\]/g)].map(([, length]) => Number(length));
      const size = lengths.reduce((a, b) => a * b, declaration.includes("*") ? this.#pointerBytes : typeBytes);
      if (/\w+/.exec(declaration)?.[0] === name) return { offset, size };
      offset += size;
    }
    return undefined;
  }

  /** The text that starts at the byte offset `at`, and ends before a zero byte. */
  textAt(at: number): string {
    return this.bytes.toString("utf8", at, this.bytes.indexOf(0, at));
  }

  /** Records the wanted blocks, and returns where the SDNA starts. Blender 5.0 widened the lengths in block headers. */
  #walk(first: number, isWide: boolean, wantedCodes: readonly string[]): number {
    const codes = new Map(
      [...wantedCodes, "DNA1"].map((code) => [Buffer.from(code.padEnd(4, "\0")).readUInt32BE(), code]),
    );
    const headerBytes = isWide ? 32 : 16 + this.#pointerBytes;
    for (let at = first; ; ) {
      const code = codes.get(this.#view.getUint32(at));
      const start = at + headerBytes;
      if (code === "DNA1") return start;
      if (code) this.blocks.push({ code, structure: this.#word(isWide ? at + 4 : start - 8), start });
      at = start + (isWide ? Number(this.#view.getBigUint64(at + 16, true)) : this.#word(at + 4));
    }
  }

  /** The SDNA has four tables: names of fields, names of types, sizes of types, and structures. */
  #readStructures(start: number): [number, string][][] {
    let at = start + "SDNA".length;
    const nextTable = (): void => {
      at += ((start - at) & 3) + "NAME".length;
    };
    const next = (size: 2 | 4): number => {
      at += size;
      return size === 4 ? this.#word(at - 4) : this.#view.getUint16(at - 2, this.#isLittleEndian);
    };
    const nextText = (): string => {
      const text = this.textAt(at);
      at += text.length + 1;
      return text;
    };
    const many = <Item>(count: number, read: () => Item): Item[] => {
      if (count > this.bytes.length - at) throw new RangeError("A table is longer than the file.");
      return Array.from({ length: count }, read);
    };

    nextTable();
    const declarations = many(next(4), nextText);
    nextTable();
    const types = many(next(4), nextText);
    nextTable();
    const typeBytes = many(types.length, () => next(2));
    nextTable();
    return many(next(4), () => {
      next(2); // The structure's own type.
      return many(next(2), (): [number, string] => [typeBytes[next(2)], declarations[next(2)]]);
    });
  }

  #word(at: number): number {
    return this.#view.getUint32(at, this.#isLittleEndian);
  }
}

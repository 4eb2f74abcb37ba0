/** Reads the blocks of an unpacked .blend file. */

import { fieldOf, type Machine, readStructures, type Structure } from "./blend-structures.js";

export interface Block {
  /** Where the block's content is in the file, in bytes. */
  start: number;
  length: number;
  /** Where the file holds the address that the block had in Blender's memory. Pointers to the block hold the same. */
  addressAt: number;
  /** Absent if the block is plain bytes. */
  structure?: Structure;
}

/** A block such as an object or an action, with the DATA blocks that follow it and belong to it. */
export interface Section {
  /** Such as "GLOB" or "LI". */
  code: string;
  /** Where its first header starts and its last block ends. */
  start: number;
  end: number;
}

const HEADER = /^BLENDER(?:([_-])([vV])\d{3}|17-01v\d{4})/;
const DATA = Buffer.from("DATA").readUInt32BE();

/** The constructor throws if the file is damaged. */
export class BlendBlocks implements Machine {
  /** The start of the file, which names the release and the kind of machine that saved it. */
  readonly header: string;
  readonly isLittleEndian: boolean;
  readonly pointerBytes: number;
  readonly view: DataView;
  /** Everything before the SDNA. */
  readonly sections: Section[] = [];
  /** Two files have the very same list if one was read with the other as `earlier`, and their SDNA is equal. */
  readonly structures: Structure[];
  readonly #sdna: Buffer;
  /** Blender 5.0 widened the lengths in block headers. */
  readonly #isWide: boolean;
  readonly #headerBytes: number;

  constructor(
    readonly bytes: Buffer,
    earlier?: BlendBlocks,
  ) {
    const header = HEADER.exec(bytes.toString("latin1", 0, 17));
    if (!header) throw new RangeError("The header is not that of a known .blend file.");
    this.header = header[0];
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.isLittleEndian = header[2] !== "V";
    this.pointerBytes = header[1] === "_" ? 4 : 8;
    this.#isWide = header[1] === undefined;
    this.#headerBytes = this.#isWide ? 32 : 16 + this.pointerBytes;
    this.#sdna = this.#walk();
    const isAlike = earlier?.header === this.header && earlier.#sdna.equals(this.#sdna);
    this.structures = isAlike ? earlier.structures : readStructures(this.#sdna, this);
  }

  /** The block that the section starts with. */
  headOf(section: Section): Block {
    return this.#blockAt(section.start);
  }

  blocksOf(section: Section): Block[] {
    const blocks: Block[] = [];
    for (let at = section.start; at < section.end; at += this.#headerBytes + this.#lengthAt(at))
      blocks.push(this.#blockAt(at));
    return blocks;
  }

  /** The text in a field of the block, up to its first zero byte. */
  text(block: Block, path: string): string {
    const at = block.start + fieldOf(block.structure, path).offset;
    return this.bytes.toString("utf8", at, this.bytes.indexOf(0, at));
  }

  /** Whether the SDNA is followed by the block that ends a file, and by nothing else. */
  get isWhole(): boolean {
    const end = this.#sdna.byteOffset - this.bytes.byteOffset + this.#sdna.length;
    return this.bytes.length === end + this.#headerBytes && this.#codeAt(end) === "ENDB";
  }

  /** Records the sections, and returns the SDNA. */
  #walk(): Buffer {
    for (let at = this.header.length; ; ) {
      const start = at + this.#headerBytes;
      const end = start + this.#lengthAt(at);
      const last = this.sections[this.sections.length - 1];
      if (last && this.view.getUint32(at) === DATA) last.end = end;
      else if (this.#codeAt(at) === "DNA1") return this.bytes.subarray(start, end);
      else this.sections.push({ code: this.#codeAt(at), start: at, end });
      at = end;
    }
  }

  #blockAt(at: number): Block {
    const start = at + this.#headerBytes;
    const index = this.#word(this.#isWide ? at + 4 : start - 8);
    // Blender gives plain bytes the index of the first structure.
    const structure = index === 0 ? undefined : this.structures[index];
    if (index !== 0 && !structure) throw new RangeError("A block has a structure that the file does not describe.");
    return { start, length: this.#lengthAt(at), addressAt: at + 8, structure };
  }

  #codeAt(at: number): string {
    return this.bytes.toString("latin1", at, at + 4).replaceAll("\0", "");
  }

  #lengthAt(at: number): number {
    return this.#isWide ? this.#word(at + 16) + this.#word(at + 20) * 2 ** 32 : this.#word(at + 4);
  }

  #word(at: number): number {
    return this.view.getUint32(at, this.isLittleEndian);
  }
}

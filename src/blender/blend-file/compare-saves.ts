/**
 * Compares two saves of a file block by block. Addresses differ from one session of Blender to the next, so two
 * pointers are equal if they lead to blocks at the same place in their files.
 */

import { AddressTable } from "./address-table.js";
import type { BlendBlocks, Block, Section } from "./blend-blocks.js";
import { type CountedField, countedFields } from "./counted-fields.js";
import { HARMLESS_SECTIONS } from "./harmless-fields.js";
import { LinkedSection } from "./linked-section.js";

export interface Difference {
  /** The index of the block in both sections. */
  block: number;
  /** Absent if the block differs in length, or is not one structure. */
  field?: string;
}

export interface ChangedSection {
  before: LinkedSection;
  after: LinkedSection;
  differences: Difference[];
}

const POINTER_BYTES = 8;
// Up to this many bytes, a loop is quicker than a call into Node.
const SHORT_BYTES = 64;

/** Returns undefined if the files do not have the same kinds of blocks in the same order. May throw if one is damaged. */
export function compareSaves(before: BlendBlocks, after: BlendBlocks): ChangedSection[] | undefined {
  const isReadable = after.isLittleEndian && after.pointerBytes === POINTER_BYTES && before.isWhole && after.isWhole;
  if (!isReadable || before.structures !== after.structures) return undefined;
  const [older, newer] = [new Save(before), new Save(after)];
  if (older.sections.map(({ code }) => code).join() !== newer.sections.map(({ code }) => code).join()) return undefined;
  const keptAddresses = older.heads.every(({ addressAt }, index) =>
    areEqual(before, addressAt, after, newer.heads[index].addressAt, POINTER_BYTES),
  );

  const changed: ChangedSection[] = [];
  for (const [index, old] of older.sections.entries()) {
    const section = newer.sections[index];
    if (keptAddresses && after.bytes.compare(before.bytes, old.start, old.end, section.start, section.end) === 0)
      continue;
    const pair = new SectionPair(older, new LinkedSection(before, old), newer, new LinkedSection(after, section));
    if (!pair.isAlike) return undefined;
    const differences = pair.differences();
    if (differences.length > 0) changed.push({ before: pair.before, after: pair.after, differences });
  }
  return changed;
}

/** The sections of a file that count. */
class Save {
  readonly sections: Section[];
  readonly heads: Block[];
  readonly addresses: AddressTable;

  constructor(file: BlendBlocks) {
    this.sections = file.sections.filter(({ code }) => !HARMLESS_SECTIONS.has(code));
    // The GLOB block is written from Blender's stack, and nothing points to it.
    this.heads = this.sections.filter(({ code }) => code !== "GLOB").map((section) => file.headOf(section));
    this.addresses = new AddressTable(file.view, this.heads);
  }
}

class SectionPair {
  /** The blocks of plain bytes that a field has declared to be arrays of pointers. */
  readonly #pointerArrays = new Set<number>();

  constructor(
    private readonly older: Save,
    readonly before: LinkedSection,
    private readonly newer: Save,
    readonly after: LinkedSection,
  ) {}

  get isAlike(): boolean {
    const { blocks } = this.after;
    const others = this.before.blocks;
    return blocks.length === others.length && blocks.every(({ structure }, at) => structure === others[at].structure);
  }

  differences(): Difference[] {
    const found: Difference[] = [];
    const { blocks } = this.after;
    for (let block = 0; block < blocks.length; block++) this.#compareStructures(block, found);
    // Plain bytes come last, when it is known which of them are pointers.
    for (let block = 0; block < blocks.length; block++)
      if (!blocks[block].structure && !this.#hasEqualBytes(block)) found.push({ block });
    return found;
  }

  #compareStructures(block: number, found: Difference[]): void {
    const old = this.before.blocks[block];
    const { start, length, structure } = this.after.blocks[block];
    if (!structure) return;
    const isEqual = length === old.length && areEqual(this.before.file, old.start, this.after.file, start, length);
    if (length !== old.length || length % structure.size !== 0) {
      found.push({ block });
      return;
    }
    const { pointers, values } = countedFields(structure);
    const fields = isEqual ? pointers : [...pointers, ...values];
    for (let item = 0; item < length && fields.length > 0; item += structure.size) {
      for (const field of fields) {
        if (this.#isSame(field, old.start + item + field.offset, start + item + field.offset)) continue;
        found.push(length === structure.size ? { block, field: field.path } : { block });
        if (length !== structure.size) return;
      }
    }
  }

  #hasEqualBytes(block: number): boolean {
    const old = this.before.blocks[block];
    const { start, length } = this.after.blocks[block];
    if (length !== old.length) return false;
    if (!this.#pointerArrays.has(block) || length % POINTER_BYTES !== 0)
      return areEqual(this.before.file, old.start, this.after.file, start, length);
    for (let at = 0; at < length; at += POINTER_BYTES) if (!this.#pointAlike(old.start + at, start + at)) return false;
    return true;
  }

  #isSame({ size, indirection, harmlessBits }: CountedField, oldAt: number, at: number): boolean {
    const [old, file] = [this.before.file, this.after.file];
    if (indirection > 1) this.#pointerArrays.add(this.after.addresses.targetOf(at));
    if (indirection > 0) return this.#pointAlike(oldAt, at);
    if (harmlessBits === 0 || size > 4) return areEqual(old, oldAt, file, at, size);
    return ((old.bytes.readIntLE(oldAt, size) ^ file.bytes.readIntLE(at, size)) & ~harmlessBits) === 0;
  }

  #pointAlike(oldAt: number, at: number): boolean {
    const wasNull = isNull(this.before.file, oldAt);
    if (wasNull || isNull(this.after.file, at)) return wasNull && isNull(this.after.file, at);
    return (
      this.before.addresses.targetOf(oldAt) === this.after.addresses.targetOf(at) &&
      this.older.addresses.targetOf(oldAt) === this.newer.addresses.targetOf(at)
    );
  }
}

function isNull({ view }: BlendBlocks, at: number): boolean {
  return view.getInt32(at) === 0 && view.getInt32(at + 4) === 0;
}

function areEqual(a: BlendBlocks, aAt: number, b: BlendBlocks, bAt: number, length: number): boolean {
  if (length > SHORT_BYTES) return a.bytes.compare(b.bytes, bAt, bAt + length, aAt, aAt + length) === 0;
  for (let at = 0; at < length; at++) if (a.bytes[aAt + at] !== b.bytes[bAt + at]) return false;
  return true;
}

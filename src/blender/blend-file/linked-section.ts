import { AddressTable } from "./address-table.js";
import type { BlendBlocks, Block, Section } from "./blend-blocks.js";
import { fieldOf } from "./blend-structures.js";

/** The blocks of one section of a little-endian file with 64-bit pointers, with a way to follow their pointers. */
export class LinkedSection {
  readonly code: string;
  readonly blocks: Block[];
  /** Blender looks for a DATA block only within its section, so two sections may use one address. */
  readonly addresses: AddressTable;

  constructor(
    readonly file: BlendBlocks,
    section: Section,
  ) {
    this.code = section.code;
    this.blocks = file.blocksOf(section);
    this.addresses = new AddressTable(file.view, this.blocks);
  }

  /** The name of the section's data-block. The file puts two letters for its kind in front. */
  get name(): string {
    return this.file.text(this.blocks[0], "id.name").slice(2);
  }

  blocksOfType(structure: string): Block[] {
    return this.blocks.filter((block) => block.structure?.name === structure);
  }

  integer(block: Block, path: string): number {
    const { offset, size } = fieldOf(block.structure, path);
    return this.file.bytes.readIntLE(block.start + offset, size);
  }

  follow(block: Block, path: string): Block | undefined {
    return this.blocks[this.addresses.targetOf(block.start + fieldOf(block.structure, path).offset)];
  }

  /** The items of a linked list. A list that runs in a circle ends where it meets itself. */
  list(block: Block | undefined, path: string): Set<Block> {
    const items = new Set<Block>();
    let item = block && this.follow(block, `${path}.first`);
    for (; item && !items.has(item); item = this.follow(item, "next")) items.add(item);
    return items;
  }
}

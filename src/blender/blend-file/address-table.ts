import type { Block } from "./blend-blocks.js";

const NO_BLOCK = -1;

/** Finds blocks by their 64-bit addresses. A `Map` would need a `bigint` for each, and a mesh has a block per vertex. */
export class AddressTable {
  /** Each slot has the index of a block. A block whose slot is taken goes into the next free one. */
  readonly #slots: Int32Array;

  constructor(
    private readonly view: DataView,
    private readonly blocks: readonly Block[],
  ) {
    this.#slots = new Int32Array(blocks.length * 2 + 1).fill(NO_BLOCK);
    for (let index = 0; index < blocks.length; index++) this.#slots[this.#slotOf(blocks[index].addressAt)] = index;
  }

  /** The index of the block that the pointer at this place in the file points to, or -1. */
  targetOf(pointerAt: number): number {
    return this.#slots[this.#slotOf(pointerAt)];
  }

  #slotOf(at: number): number {
    const { view, blocks } = this;
    const slots = this.#slots;
    const low = view.getInt32(at, true);
    const high = view.getInt32(at + 4, true);
    let slot = (Math.imul(low ^ high, 0x9e3779b1) >>> 1) % slots.length;
    for (; slots[slot] !== NO_BLOCK; slot = (slot + 1) % slots.length) {
      const { addressAt } = blocks[slots[slot]];
      if (view.getInt32(addressAt, true) === low && view.getInt32(addressAt + 4, true) === high) break;
    }
    return slot;
  }
}

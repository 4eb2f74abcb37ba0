/** Sorts items into classes of those that are alike, by splitting the classes one table at a time. */
export class Partition {
  /** Two items are alike if they have the same class. */
  readonly classes: Uint32Array;
  #unusedClass: number;

  /** Items start in the given classes. */
  constructor(classes: Uint32Array) {
    this.classes = classes;
    this.#unusedClass = classes.reduce((most, each) => Math.max(most, each), 0) + 1;
  }

  /**
   * Keeps items together only if they have the same row of `table`, bit for bit. The table has a row for each of
   * `items`, or for every item. An item that has a row is set apart from all that have none.
   */
  split(table: ArrayBufferView, items?: Uint32Array): void {
    const count = (items ?? this.classes).length;
    const words = new Uint32Array(table.buffer, table.byteOffset, table.byteLength / 4);
    const before = items?.map((item) => this.classes[item]) ?? this.classes;
    const first = firstEqualRows(before, words);
    for (let row = 0; row < count; row++) this.classes[items ? items[row] : row] = this.#unusedClass + first[row];
    this.#unusedClass += count;
  }

  /** For each item, the first item that is like it. */
  firstAlike(): Uint32Array {
    return firstEqualRows(this.classes, new Uint32Array());
  }
}

/** For each row, the first that has the same class and the same words. */
function firstEqualRows(classes: Uint32Array, words: Uint32Array): Uint32Array {
  const count = classes.length;
  const width = count && words.length / count;
  const first = new Uint32Array(count);
  // This is a hash table with open addressing, at most half full. A Map would need a string for each row.
  const bits = 33 - Math.clz32(count);
  const slots = new Int32Array(2 ** bits).fill(-1);
  for (let row = 0; row < count; row++) {
    let hash = mixed(classes[row]);
    for (let k = 0; k < width; k++) hash = mixed(hash ^ words[row * width + k]);
    for (let slot = hash >>> (32 - bits); ; slot = (slot + 1) & (slots.length - 1)) {
      if (slots[slot] < 0) slots[slot] = row;
      const other = slots[slot];
      let isEqual = classes[other] === classes[row];
      for (let k = 0; isEqual && k < width; k++) isEqual = words[other * width + k] === words[row * width + k];
      if (isEqual) {
        first[row] = other;
        break;
      }
    }
  }
  return first;
}

function mixed(word: number): number {
  return Math.imul(word ^ (word >>> 15), 0x9e3779b1);
}

/**
 * What the snapshots of players, controllers and timelines share. A snapshot refers to things by id, never by index,
 * because a rebuild reorders lists. It holds only finite numbers, so it survives being sent as JSON.
 */

const [OWNER, CHECKSUM] = [0, 1];
/** The length of a snapshot's header. The owner's numbers follow it. */
export const HEADER = 2;

const LEAST_ID = 2 ** 52;

const number = new Float64Array(1);
const words = new Int32Array(number.buffer);

/** A whole number of 53 bits that stands for some names, and is the same on every machine. */
export function idOf(...names: unknown[]): number {
  const text = JSON.stringify(names);
  let [high, low] = [1, 2];
  for (let k = 0; k < text.length; k++) {
    low = mix(low, text.charCodeAt(k));
    high = mix(high, low);
  }
  return LEAST_ID + (high >>> 12) * 2 ** 32 + (low >>> 0);
}

/** Marks the snapshots of one kind of owner, such as the players of one character, and rejects all other snapshots. */
export class Seal {
  readonly #owner: number;

  /**
   * `description` follows "a snapshot of" in an error. Seals made from the same `names` accept each other's snapshots.
   */
  constructor(
    private readonly description: string,
    ...names: unknown[]
  ) {
    this.#owner = idOf(...names);
  }

  /** Writes the header, once the rest of the snapshot's `length` numbers are written. */
  close(snapshot: Float64Array, length: number): void {
    snapshot[OWNER] = this.#owner;
    snapshot[CHECKSUM] = checksum(snapshot, length);
  }

  check(snapshot: ArrayLike<number>): void {
    if (snapshot?.[OWNER] !== this.#owner)
      throw new RangeError(`That is not a snapshot of ${this.description}. Restore it into what saved it.`);
    if (snapshot[CHECKSUM] !== checksum(snapshot, snapshot.length)) {
      throw new RangeError(
        `That snapshot of ${this.description} is cut off or changed. Keep every number as save gave it, in 64 bits.`,
      );
    }
  }
}

/**
 * Whether the snapshot has the form of release 1.0: `length` numbers with no header, which refer to states by index. No
 * such snapshot starts with a number as large as an id.
 */
export function isBare(snapshot: ArrayLike<number>, length: number): boolean {
  if (snapshot?.length !== length || Math.abs(snapshot[OWNER]) >= LEAST_ID) return false;
  for (let k = 0; k < length; k++) if (Number.isNaN(snapshot[k] + 0)) return false;
  return true;
}

export function unfitBare(character: string): RangeError {
  return new RangeError(
    `That snapshot is from Clipwright 1.0, and names no states. Restore it into a fresh load of the build of ${character} that saved it.`,
  );
}

/** The checksum has 30 bits, because a larger number is allocated when it is returned. */
function checksum(snapshot: ArrayLike<number>, length: number): number {
  let sum = length;
  for (let k = HEADER; k < length; k++) {
    // Adding 0 turns -0 into 0, as JSON does.
    number[0] = snapshot[k] + 0;
    sum = mix(mix(sum, words[0]), words[1]);
  }
  return sum >>> 2;
}

function mix(sum: number, word: number): number {
  const product = Math.imul(sum ^ word, 0x85ebca6b);
  return product ^ (product >>> 15);
}

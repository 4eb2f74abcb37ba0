/** A controller's memory is kept in named parts, so that one build can take over from another's. */

import { idOf } from "../../runtime/snapshot.js";

export interface Part {
  id: number;
  memory: Float64Array | Float32Array;
  /** The part holds no state. It only says what the numbers of other parts mean. */
  isKey?: boolean;
  owner?: PartOwner;
}

/** Keeps some of a part's state in fields of its own, which are quicker to reach than an array. */
export interface PartOwner {
  /** Brings the part's memory up to date, before it is read. */
  store?(): void;
  /** Takes up the part's memory, after it has been written. */
  load(): void;
}

/** The numbers of another build's parts, by their ids. */
export type SavedParts = ReadonlyMap<number, ArrayLike<number>>;

// In a snapshot, each part's numbers follow its id and their count.
const LABEL = 2;

/** `names` must include everything on which the meaning of the numbers depends. */
export function part(memory: Part["memory"], ...names: unknown[]): Part {
  return { id: idOf(...names), memory };
}

export function ownedPart(owner: PartOwner, memory: Float64Array, ...names: unknown[]): Part {
  return { id: idOf(...names), memory, owner };
}

export function keyPart(memory: Float64Array, ...names: unknown[]): Part {
  return { id: idOf(...names), memory, isKey: true };
}

/** Copies each part that was saved with the same meaning. The others stay as they are. */
export function takeOver(parts: readonly Part[], saved: SavedParts): void {
  for (const { id, memory, owner } of parts) {
    const numbers = saved.get(id);
    if (numbers?.length !== memory.length) continue;
    memory.set(numbers);
    owner?.load();
  }
}

/** The parts' present numbers, for another build to take over at once. */
export function handOver(parts: readonly Part[]): SavedParts {
  for (const { owner } of parts) owner?.store?.();
  return new Map(parts.map(({ id, memory }) => [id, memory]));
}

/** Both lists must be the same parts of builds that are made from the same files. */
export function copyParts(parts: readonly Part[], from: readonly Part[]): void {
  for (const [index, { memory, owner }] of parts.entries()) {
    from[index].owner?.store?.();
    memory.set(from[index].memory);
    owner?.load();
  }
}

export function lengthOf(parts: readonly Part[]): number {
  return parts.reduce((sum, { memory }) => sum + LABEL + memory.length, 0);
}

export function writeParts(parts: readonly Part[], snapshot: Float64Array, start: number): void {
  for (let k = 0, at = start; k < parts.length; k++) {
    const { id, memory, owner } = parts[k];
    owner?.store?.();
    snapshot[at] = id;
    snapshot[at + 1] = memory.length;
    snapshot.set(memory, at + LABEL);
    at += LABEL + memory.length;
  }
}

/** Reads a snapshot of the same build, without allocating. */
export function readParts(parts: readonly Part[], snapshot: ArrayLike<number>, start: number): void {
  for (let k = 0, at = start; k < parts.length; k++) at = readPart(parts[k], snapshot, at + LABEL);
}

/** Reads a snapshot from Clipwright 1.0, which has no keys or labels. */
export function readBareParts(parts: readonly Part[], snapshot: ArrayLike<number>, start: number): void {
  let at = start;
  for (const part of parts) if (!part.isKey) at = readPart(part, snapshot, at);
}

/** Returns where the part's numbers end. */
function readPart({ memory, owner }: Part, snapshot: ArrayLike<number>, start: number): number {
  for (let k = 0; k < memory.length; k++) memory[k] = snapshot[start + k];
  owner?.load();
  return start + memory.length;
}

/** Splits a snapshot of any build into its parts. */
export function partsIn(snapshot: ArrayLike<number>, start: number): SavedParts {
  const numbers = Float64Array.from(snapshot);
  const saved = new Map<number, Float64Array>();
  for (let at = start; at < numbers.length; at += LABEL + numbers[at + 1])
    saved.set(numbers[at], numbers.subarray(at + LABEL, at + LABEL + numbers[at + 1]));
  return saved;
}

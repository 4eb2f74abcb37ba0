/** A controller's memory is kept in named parts, so that one build can take over from another's. */

import { idOf } from "../../runtime/snapshot.js";

export interface Part {
  id: number;
  memory: Float64Array | Float32Array;
  /** The part holds no state. It only says what the numbers of other parts mean. */
  isKey?: boolean;
}

/** The numbers of another build's parts, by their ids. */
export type SavedParts = ReadonlyMap<number, ArrayLike<number>>;

// In a snapshot, each part's numbers follow its id and their count.
const LABEL = 2;

/** `names` must include everything on which the meaning of the numbers depends. */
export function part(memory: Part["memory"], ...names: unknown[]): Part {
  return { id: idOf(...names), memory };
}

export function keyPart(memory: Float64Array, ...names: unknown[]): Part {
  return { ...part(memory, ...names), isKey: true };
}

/** Copies each part that was saved with the same meaning. The others stay as they are. */
export function takeOver(parts: readonly Part[], saved: SavedParts): void {
  for (const { id, memory } of parts) {
    const numbers = saved.get(id);
    if (numbers?.length === memory.length) memory.set(numbers);
  }
}

export function lengthOf(parts: readonly Part[]): number {
  return parts.reduce((sum, { memory }) => sum + LABEL + memory.length, 0);
}

export function writeParts(parts: readonly Part[], snapshot: Float64Array, start: number): void {
  for (let k = 0, at = start; k < parts.length; k++) {
    const { id, memory } = parts[k];
    snapshot[at] = id;
    snapshot[at + 1] = memory.length;
    snapshot.set(memory, at + LABEL);
    at += LABEL + memory.length;
  }
}

/** Reads a snapshot of the same build, without allocating. */
export function readParts(parts: readonly Part[], snapshot: ArrayLike<number>, start: number): void {
  for (let k = 0, at = start; k < parts.length; k++) {
    const { memory } = parts[k];
    at += LABEL;
    for (let own = 0; own < memory.length; own++) memory[own] = snapshot[at++];
  }
}

/** Splits a snapshot of any build into its parts. */
export function partsIn(snapshot: ArrayLike<number>, start: number): SavedParts {
  const numbers = Float64Array.from(snapshot);
  const saved = new Map<number, Float64Array>();
  for (let at = start; at < numbers.length; at += LABEL + numbers[at + 1])
    saved.set(numbers[at], numbers.subarray(at + LABEL, at + LABEL + numbers[at + 1]));
  return saved;
}

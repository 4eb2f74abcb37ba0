import type { Character } from "./character.js";
import { TRAVEL } from "./root-motion.js";
import { HEADER, isBare, unfitBare } from "./snapshot.js";

/** A player keeps everything in one array of numbers. These are the indices into it. */
export const Slot = {
  state: 0,
  /** The state frame, from 1. */
  frame: 1,
  /** How far time has gone toward the next frame, from 0 to 1. */
  fraction: 2,
  /** The length that the game gave the state, or 0. */
  given: 3,
  finished: 4,
  /** The index of the open window, or -1. */
  window: 5,
  /** The state that the game wants next, or -1. */
  queued: 6,
  hitpause: 7,
  airborne: 8,
  facing: 9,
  random: 10,
  /** A state with no clip holds an earlier pose. These slots give that pose's state, airborne flag and clip time. */
  heldState: 11,
  heldAirborne: 12,
  heldTime: 13,
  /** The clip time up to which root motion has been added to `travel`. */
  travelledTo: 14,
  travel: 15,
} as const;

export const SLOT_COUNT = Slot.travel + TRAVEL;
export const SNAPSHOT_LENGTH = HEADER + SLOT_COUNT;

/** These slots hold a state's number, or -1. In a snapshot they hold the state's id. */
const STATE_SLOTS = [Slot.state, Slot.queued, Slot.heldState];
const incoming = new Float64Array(SLOT_COUNT);

export function savePlayback(slots: Float64Array, character: Character, snapshot: Float64Array): void {
  if (snapshot.length < SNAPSHOT_LENGTH)
    throw new RangeError("That is too short for a player's snapshot. Pass one that save() has made.");
  snapshot.set(slots, HEADER);
  for (let k = 0; k < STATE_SLOTS.length; k++) {
    const slot = STATE_SLOTS[k];
    if (slots[slot] >= 0) snapshot[HEADER + slot] = character.state(slots[slot] | 0).id;
  }
  character.playerSeal.close(snapshot, SNAPSHOT_LENGTH);
}

/** If this throws, `slots` are left unchanged. */
export function restorePlayback(slots: Float64Array, character: Character, snapshot: ArrayLike<number>): void {
  if (isBare(snapshot, SLOT_COUNT)) readBare(character, snapshot);
  else readSealed(character, snapshot);
  // A rebuild may have moved the state's windows.
  if (incoming[Slot.window] >= 0 && incoming[Slot.state] >= 0)
    incoming[Slot.window] = character.state(incoming[Slot.state] | 0).timing.windowIndexAt(incoming[Slot.frame]);
  slots.set(incoming);
}

function readSealed(character: Character, snapshot: ArrayLike<number>): void {
  character.playerSeal.check(snapshot);
  for (let slot = 0; slot < SLOT_COUNT; slot++) incoming[slot] = snapshot[HEADER + slot];
  for (let k = 0; k < STATE_SLOTS.length; k++) {
    const slot = STATE_SLOTS[k];
    if (incoming[slot] < 0) continue;
    incoming[slot] = character.numberWithId(incoming, slot);
    // A held state that is gone has no pose to show, which is the same as holding none.
    if (incoming[slot] < 0 && slot !== Slot.heldState) {
      throw new RangeError(
        `That snapshot plays or queues a state that this build of ${character.id} does not have. Load the build that saved it.`,
      );
    }
  }
}

function readBare(character: Character, snapshot: ArrayLike<number>): void {
  incoming.set(snapshot);
  if (character.isRenumbered || STATE_SLOTS.some((slot) => incoming[slot] !== -1 && !character.state(incoming[slot])))
    throw unfitBare(character.id);
}

export function resetPlayback(slots: Float64Array, seed: number): void {
  slots.fill(0);
  slots[Slot.state] = slots[Slot.window] = slots[Slot.queued] = slots[Slot.heldState] = -1;
  slots[Slot.facing] = 1;
  slots[Slot.random] = seed >>> 0;
}

/** Draws a random whole number below `count`. It uses only integer arithmetic, so every machine draws the same. */
export function draw(slots: Float64Array, count: number): number {
  const counter = (slots[Slot.random] + 0x9e3779b9) >>> 0;
  slots[Slot.random] = counter;
  let mixed = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return ((mixed ^ (mixed >>> 16)) >>> 1) % count;
}

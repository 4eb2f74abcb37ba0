import { TRAVEL } from "./root-motion.js";

/** All of a player's state, as places in one array of numbers, so that saving it is one copy. */
export const Slot = {
  state: 0,
  /** From 1. */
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
  /** What a state with no clip shows: the last state that had one, whether in the air, and its clip time. */
  heldState: 11,
  heldAirborne: 12,
  heldTime: 13,
  /** The clip time up to which root motion has been added to `travel`. */
  travelledTo: 14,
  travel: 15,
} as const;

export const SNAPSHOT_LENGTH = Slot.travel + TRAVEL;

export function resetPlayback(slots: Float64Array, seed: number): void {
  slots.fill(0);
  slots[Slot.state] = slots[Slot.window] = slots[Slot.queued] = slots[Slot.heldState] = -1;
  slots[Slot.facing] = 1;
  slots[Slot.random] = seed >>> 0;
}

/** A whole number below `count`. It uses only integer arithmetic, so every machine draws the same. */
export function draw(slots: Float64Array, count: number): number {
  const counter = (slots[Slot.random] + 0x9e3779b9) >>> 0;
  slots[Slot.random] = counter;
  let mixed = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return ((mixed ^ (mixed >>> 16)) >>> 1) % count;
}

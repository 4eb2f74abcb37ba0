/** How many of a character's states have clips, for `inspect` and the preview. */

import type { CharacterData, StateData } from "./character-data.js";

export interface Coverage {
  states: number;
  own: number;
  fallbacks: number;
  missing: number;
  /** Rounded down, so that 100 means all. It is absent if no state needs a clip. */
  percent?: number;
}

export function coverageOf({ states }: CharacterData): Coverage {
  const shown = Object.values(states).filter(({ play }) => play !== "none");
  const fallbacks = shown.filter((state) => state.fallback).length;
  const missing = shown.filter((state) => state.missing).length;
  const percent = shown.length > 0 ? Math.floor(((shown.length - missing) / shown.length) * 100) : undefined;
  return { states: shown.length, own: shown.length - fallbacks - missing, fallbacks, missing, percent };
}

/** It is undefined for a state that shows nothing. */
export function clipSourceOf({ missing, fallback, clip }: StateData): "own" | "fallback" | "missing" | undefined {
  if (missing) return "missing";
  if (fallback) return "fallback";
  return clip === null ? undefined : "own";
}

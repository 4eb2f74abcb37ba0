import type { Box3, Camera, Group } from "three";

/** What the stage lends to each of its parts. */
export interface StageAccess {
  /** The character's space. It turns round with the character's facing. */
  readonly turntable: Group;
  readonly canvas: HTMLCanvasElement;
  camera(): Camera;
  /** The stage draws only when it is asked to. */
  drawSoon(): void;
}

/**
 * Adds something to the stage, and keeps it up to date with effects of its own. It may return a function that gives
 * the room that it needs in the character's space, if any. The cameras are fitted again when that changes.
 */
export type StagePart = (stage: StageAccess) => (() => Box3 | undefined) | undefined;

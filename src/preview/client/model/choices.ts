/** What the viewer has chosen. A save changes none of it. */

import { signal } from "@preact/signals";

export const chosen = {
  /** Either may name what is not there, or not yet. */
  character: signal<string | undefined>(),
  state: signal<string | undefined>(),
  /** From 1, along the timeline. */
  frame: signal(1),
  /** The hitstun or lag that the game gives the state. */
  length: signal<number | undefined>(),
  /** Whether to play on into another state, and which if not the usual one. */
  joins: signal(false),
  next: signal<string | undefined>(),
  airborne: signal(false),
  bone: signal<string | undefined>(),
  isPlaying: signal(true),
  speed: signal(1),
  /** The Controller mode, for the characters that have one. */
  runsController: signal(false),
  hitDegrees: signal(0),
  hitStrength: signal(1),
};

export const view = {
  isSideOn: signal(false),
  facesLeft: signal(false),
  skeleton: signal(false),
  sockets: signal(false),
  path: signal(false),
  neighbours: signal(false),
  ghost: signal(false),
  /** A controller's root motion is left out. */
  inPlace: signal(false),
  /** Counts the requests to fit the camera to the motion. */
  fittings: signal(0),
};

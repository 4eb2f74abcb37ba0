/** What the viewer has chosen. A save changes none of it. */

import { signal } from "@preact/signals";
import type { Finding } from "../../../format/preview-status.js";

export const chosen = {
  /** The character and the state may have names that do not exist, or do not exist yet. */
  character: signal<string | undefined>(),
  state: signal<string | undefined>(),
  /** The position on the timeline, from 1. */
  frame: signal(1),
  /** The hitstun or lag that the game gives the state. */
  length: signal<number | undefined>(),
  /** Whether to play on into another state. `next` names that state, if it is not the usual next state. */
  joins: signal(false),
  next: signal<string | undefined>(),
  airborne: signal(false),
  /** The finding whose bone has a ring. */
  finding: signal<Finding | undefined>(),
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
  hitboxes: signal(true),
  /** They cover the whole body on every frame, so they are off until they are asked for. */
  hurtboxes: signal(false),
  path: signal(false),
  neighbours: signal(false),
  ghost: signal(false),
  /** Leaves out a controller's root motion. */
  inPlace: signal(false),
  /** Counts the requests to fit the camera to the motion. */
  fittings: signal(0),
};

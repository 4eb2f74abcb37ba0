/** To add a check, write it and list it here. */

import { NO_HITBOX, OFF_SKIN, OUTSIDE_WINDOW, UNCOVERED } from "../boxes.js";
import { clipLength, usualLength } from "../frame-data/lengths.js";
import type { FrameDataCheck } from "../frame-data/subject.js";
import { earlyIasa, fixedFrameData, windowPastClip } from "../frame-data/windows.js";
import { contact, fitsVolume } from "../motion/bounds.js";
import { facesForward, faceUp, startsBackward, turnDirection } from "../motion/facing.js";
import { footSlide } from "../motion/foot-slide.js";
import { doesNotFall, lowestFrame, staysTall } from "../motion/height.js";
import { endPose, startPose } from "../motion/joins.js";
import { loopSeam, loopVelocity } from "../motion/loop-seam.js";
import { endsOnOrigin, hangsBelow, inPlace, staysCentred } from "../motion/place.js";
import { pop } from "../motion/pop.js";
import { sharedOpening } from "../motion/shared-opening.js";
import { mostlyLimbs, staysNear } from "../motion/stillness.js";
import { FACING, REQUIRED_BONE } from "../set-up.js";
import type { MotionCheck } from "../subject.js";

export const FRAME_DATA_CHECKS: readonly FrameDataCheck[] = [
  clipLength,
  usualLength,
  windowPastClip,
  earlyIasa,
  fixedFrameData,
];

/** Checks for faults that are wrong in any game. They run even if the project has no spec. */
export const UNIVERSAL_CHECKS: readonly MotionCheck[] = [loopSeam];

export const MOTION_CHECKS: readonly MotionCheck[] = [
  ...UNIVERSAL_CHECKS,
  loopVelocity,
  startPose,
  endPose,
  sharedOpening,
  pop,
  startsBackward,
  facesForward,
  turnDirection,
  inPlace,
  endsOnOrigin,
  hangsBelow,
  doesNotFall,
  contact,
  staysCentred,
  faceUp,
  lowestFrame,
  staysTall,
  staysNear,
  mostlyLimbs,
  fitsVolume,
  footSlide,
];

export const CHECK_SKIPPED = "check-skipped";

/** The checks whose threshold a spec can set. */
export const THRESHOLD_CODES = [FACING, ...MOTION_CHECKS, OFF_SKIN, UNCOVERED].map(({ code }) => code);
export const CHECK_CODES = [
  ...THRESHOLD_CODES,
  ...FRAME_DATA_CHECKS.map(({ code }) => code),
  NO_HITBOX,
  OUTSIDE_WINDOW,
  REQUIRED_BONE,
  CHECK_SKIPPED,
];

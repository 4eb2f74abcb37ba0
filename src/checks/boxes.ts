/** The checks of hitboxes and hurtboxes. They run only on a character that has some. */

import { type Capsule, gapTo } from "../clip/box-shapes.js";
import type { RigNode } from "../clip/rig.js";
import { list, millimetres } from "../diagnostics/wording.js";
import type { StateData } from "../format/character-data.js";
import type { Box } from "../format/state-boxes.js";
import { ACTIVE, windowsNamed } from "../format/state-windows.js";
import type { Vector3 } from "../math/affine.js";
import { groupBy } from "../math/group-by.js";
import type { SkinPoint } from "../skin/skin-points.js";
import { framesText } from "../spec/frame-ranges.js";
import type { Finding } from "./check.js";

export const NO_HITBOX = "no-hitbox";
export const OUTSIDE_WINDOW = "hitbox-outside-window";
/** Their thresholds are shares of the body's size. */
export const OFF_SKIN = { code: "hitbox-off-skin", threshold: 0.15 };
export const UNCOVERED = { code: "skin-uncovered", threshold: 0.03 };

/** Less of the body than this, such as ears and a tuft of hair, may go uncovered. */
const LEAST_UNCOVERED_SHARE = 0.03;

/** `frames` has the hitboxes of each state frame. */
export function* windowsWithoutHitbox(name: string, state: StateData, frames: readonly Box[][]): Iterable<Finding> {
  const empty = windowsNamed(state, ACTIVE).find(({ first, last }) => frames.slice(first - 1, last).every(isEmpty));
  if (!empty) return;
  yield {
    message: `${name} has no hitbox in its active window, on ${framesText(empty)}.`,
    fix: `Add one under attacks.${name}.hitboxes or in Blender. If it hits in some other way, turn ${NO_HITBOX} off for the clip.`,
    frame: empty.first,
  };
}

export function* hitboxesOutsideWindow(name: string, state: StateData, frames: readonly Box[][]): Iterable<Finding> {
  const active = windowsNamed(state, ACTIVE);
  const at = frames.findIndex(
    (boxes, time) => !isEmpty(boxes) && !active.some(({ first, last }) => time + 1 >= first && time < last),
  );
  if (at < 0 || active.length === 0) return;
  yield {
    message: `The hitbox "${frames[at][0].name}" is on during frame ${at + 1} of ${name}, outside its active windows.`,
    fix: "Move the hitbox's frames or the window, so that the frame data tells the truth.",
    frame: at + 1,
  };
}

/** `skinOn` gives the skin's points on a state frame, counted from 0. */
export function* hitboxesOffSkin(
  name: string,
  frames: readonly Box[][],
  skinOn: (time: number) => Vector3[],
  allowed: number,
): Iterable<Finding> {
  let worst = { metres: allowed, box: "", frame: 0 };
  for (const [time, boxes] of frames.entries()) {
    const skin = isEmpty(boxes) ? [] : skinOn(time);
    for (const box of skin.length > 0 ? boxes : []) {
      const metres = Math.min(...skin.map((point) => gapTo(box, point)));
      if (metres > worst.metres) worst = { metres, box: box.name, frame: time + 1 };
    }
  }
  if (worst.frame === 0) return;
  yield {
    message: `The hitbox "${worst.box}" of ${name} is ${millimetres(worst.metres)} from the nearest skin, so it hits what nothing touches.`,
    fix: `Check its bone and its offset, which is in metres. For a blast, turn ${OFF_SKIN.code} off for the clip.`,
    frame: worst.frame,
    measured: Math.round(worst.metres * 1000),
    allowed: Math.round(allowed * 1000),
    unit: "mm",
  };
}

/** The hurtboxes and the points are at rest. */
export function* uncoveredSkin(
  hurtboxes: readonly Capsule[],
  points: readonly SkinPoint[],
  nodes: readonly RigNode[],
  allowed: number,
): Iterable<Finding> {
  const body = points.filter(({ isBody }) => isBody);
  const uncovered = body.filter(({ position }) => hurtboxes.every((box) => gapTo(box, position) > allowed));
  const share = uncovered.length / body.length;
  if (!(share > LEAST_UNCOVERED_SHARE)) return;
  const bones = [...groupBy(uncovered, ({ node }) => nodes[node].name)]
    .sort((a, b) => b[1].length - a[1].length)
    .map(([bone]) => bone);
  yield {
    message: `${Math.round(share * 100)}% of the skin is more than ${millimetres(allowed)} from any hurtbox, on ${list(bones)}.`,
    fix: `Add hurtboxes there. "clipwright hurtboxes" proposes a set. If that is only hair or a cape, turn ${UNCOVERED.code} off.`,
    bone: bones[0],
    measured: Math.round(share * 100),
    allowed: LEAST_UNCOVERED_SHARE * 100,
    unit: "%",
  };
}

function isEmpty(boxes: readonly Box[]): boolean {
  return boxes.length === 0;
}

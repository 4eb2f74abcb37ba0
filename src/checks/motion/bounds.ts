/** Checks that compare the body with boxes that the game sets. They measure the bones, not the mesh. */

import { millimetres } from "../../diagnostics/wording.js";
import { sizeOf } from "../anatomy.js";
import { boxIn, type MotionCheck, tooFar, worstOf } from "../subject.js";

export const contact: MotionCheck = {
  code: "contact",
  threshold: 0.08,
  *run(subject, share) {
    const { clip, anatomy } = subject;
    const { touches } = subject.rules;
    if (!touches) return;
    const box = boxIn(subject, touches.box);
    const points = clip.landmarks(1);
    // The wall may be in front or behind.
    const [axis, wanted, signs] = touches.side === "wall" ? [2, box.width / 2, [1, -1]] : [1, box.height, [1]];
    const reaches = signs.map((sign) => worstOf(points.keys(), (index) => points[index][axis] * sign));
    const { item, amount: reach } = worstOf(reaches, ({ amount }) => -Math.abs(amount - wanted)).item;
    const { bone } = anatomy.landmarks[item];
    const describe = (far: string): string =>
      `${bone} is ${far} ${reach > wanted ? "through" : "short of"} the ${touches.side}, which values.${touches.box} puts ${millimetres(wanted)} from the origin.`;
    yield* tooFar(
      Math.abs(reach - wanted),
      share * anatomy.height,
      { frame: 1, bone },
      describe,
      `Move the pose to touch the ${touches.side}.`,
    );
  },
};

export const fitsVolume: MotionCheck = {
  code: "fits-volume",
  threshold: 0,
  *run(subject, share) {
    const { clip, anatomy, rules } = subject;
    if (!rules.fitsIn) return;
    const { width, height } = boxIn(subject, rules.fitsIn);
    const sides = clip.allFrames.flatMap((frame) =>
      sizeOf(clip.landmarks(frame)).map((size, axis) => ({ frame, axis, size, allowed: axis === 1 ? height : width })),
    );
    const { frame, axis, size, allowed } = worstOf(sides, (side) => side.size - side.allowed).item;
    const points = clip.landmarks(frame);
    const middle = points.reduce((sum, point) => sum + point[axis], 0) / points.length;
    const { bone } = anatomy.landmarks[worstOf(points.keys(), (index) => Math.abs(points[index][axis] - middle)).item];
    const describe = (far: string): string =>
      `The pose is ${far} ${["wide", "tall", "deep"][axis]}, out to ${bone}, and must fit in values.${rules.fitsIn}.`;
    yield* tooFar(size, allowed + share * anatomy.height, { frame, bone }, describe, "Curl it up more.");
  },
};

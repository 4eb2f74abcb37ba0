/** Checks of how high the body is from frame to frame. */

import { type MotionCheck, tooFar, worstOf } from "../subject.js";

export const doesNotFall: MotionCheck = {
  code: "does-not-fall",
  threshold: 0.1,
  *run({ clip, rules, anatomy, clipOf }, share) {
    if (!rules.staysAbove) return;
    const level = Math.min(...[clip, clipOf(rules.staysAbove)].map((view) => view.position("hips", 1)[1]));
    const { item: frame, amount } = worstOf(clip.allFrames, (at) => level - clip.position("hips", at)[1]);
    const describe = (far: string): string => `The hips sink ${far}, but the game does the falling.`;
    yield* tooFar(
      amount,
      share * anatomy.height,
      { frame, bone: anatomy.body.hips },
      describe,
      "Keep the body at one height.",
    );
  },
};

export const lowestFrame: MotionCheck = {
  code: "lowest-frame",
  threshold: 0.01,
  *run({ clip, rules: { lowestOnFrame }, anatomy }, share) {
    if (!lowestOnFrame) return;
    const { item: frame, amount } = worstOf(
      clip.allFrames,
      (at) => clip.position("hips", lowestOnFrame)[1] - clip.position("hips", at)[1],
    );
    const describe = (far: string): string =>
      `The hips are ${far} lower here than on frame ${lowestOnFrame}, where they must be lowest.`;
    yield* tooFar(
      amount,
      share * anatomy.height,
      { frame, bone: anatomy.body.hips },
      describe,
      `Make frame ${lowestOnFrame} the deepest pose.`,
    );
  },
};

export const staysTall: MotionCheck = {
  code: "stays-tall",
  threshold: 0.18,
  *run({ clip, rules, anatomy, clipOf }, share) {
    if (!rules.asTallAs) return;
    const other = clipOf(rules.asTallAs);
    const { item: frame, amount } = worstOf(
      clip.allFrames,
      (at) => other.position("head", 1)[1] - clip.position("head", at)[1],
    );
    const describe = (far: string): string =>
      `The head is ${far} lower than in ${other.name}, so attacks could pass over it.`;
    yield* tooFar(
      amount,
      share * anatomy.height,
      { frame, bone: anatomy.body.head },
      describe,
      "Keep the pose upright.",
    );
  },
};

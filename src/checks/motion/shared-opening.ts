import { distance } from "../../math/vector.js";
import { type MotionCheck, tooFar, worstOf } from "../subject.js";

export const sharedOpening: MotionCheck = {
  code: "shared-opening",
  threshold: 0.005,
  *run({ clip, anatomy, rules: { sameOpening }, clipOf }, share) {
    if (!sameOpening) return;
    const other = clipOf(sameOpening.as);
    const gaps = clip.allFrames.slice(0, sameOpening.frames).map((frame) => {
      const [ours, theirs] = [clip.landmarks(frame), other.landmarks(frame)];
      return { frame, ...worstOf(ours.keys(), (index) => distance(ours[index], theirs[index])) };
    });
    const { frame, item, amount } = worstOf(gaps, (gap) => gap.amount).item;
    const { bone } = anatomy.landmarks[item];
    const describe = (far: string): string =>
      `${bone} is ${far} from where it is in ${other.name}. Their first ${sameOpening.frames} frames must be the same.`;
    yield* tooFar(amount, share * anatomy.height, { frame, bone }, describe, `Copy those keys from ${other.name}.`);
  },
};

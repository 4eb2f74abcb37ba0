/** Checks of where the body is relative to the origin. */

import { distance, flat, length, mean, subtract } from "../../math/vector.js";
import { type MotionCheck, tooFar, worstOf } from "../subject.js";

export const inPlace: MotionCheck = {
  code: "in-place",
  threshold: 0.3,
  *run({ clip, rules, anatomy }, share) {
    if (!rules.inPlace) return;
    const rest = anatomy.restPoint(anatomy.node("hips"));
    const { item: frame, amount } = worstOf(clip.allFrames, (at) =>
      length(flat(subtract(clip.position("hips", at), rest))),
    );
    const describe = (far: string): string =>
      `The hips are ${far} from the origin, but the game's code moves the character in this state.`;
    yield* tooFar(
      amount,
      share * anatomy.height,
      { frame, bone: anatomy.body.hips },
      describe,
      "Animate it on the spot.",
    );
  },
};

export const endsOnOrigin: MotionCheck = {
  code: "ends-on-origin",
  threshold: 0.1,
  *run({ clip, rules, anatomy }, share) {
    if (!rules.endsOnOrigin) return;
    const frame = clip.frames;
    const offsets = ["leftFoot", "rightFoot"].map((foot) =>
      subtract(clip.position(foot, frame), anatomy.restPoint(anatomy.node(foot))),
    );
    const [x, , z] = mean(offsets);
    const away = length([x, Math.min(...offsets.map(([, y]) => y)), z]);
    const describe = (far: string): string => `Its feet end ${far} from standing on the origin.`;
    yield* tooFar(
      away,
      share * anatomy.height,
      { frame, bone: anatomy.body.leftFoot },
      describe,
      "Move the last pose onto the origin.",
    );
  },
};

export const hangsBelow: MotionCheck = {
  code: "hangs-below",
  threshold: 0.02,
  *run({ clip, rules, anatomy }, share) {
    if (!rules.hangsBelowOrigin) return;
    const points = clip.allFrames.flatMap((frame) => (["hips", "chest"] as const).map((part) => ({ frame, part })));
    const { item, amount } = worstOf(points, ({ frame, part }) => clip.position(part, frame)[1]);
    const describe = (far: string): string =>
      `Its ${item.part} ${item.part === "hips" ? "are" : "is"} ${far} above the origin, which is the ledge that it hangs from.`;
    yield* tooFar(
      amount,
      share * anatomy.height,
      { frame: item.frame, bone: anatomy.body[item.part] },
      describe,
      "Move the body down until its hands are on the origin.",
    );
  },
};

export const staysCentred: MotionCheck = {
  code: "stays-centred",
  threshold: 0.08,
  *run({ clip, rules, anatomy }, share) {
    if (!rules.staysCentred) return;
    // The centre may be anywhere in the trunk, so the steadiest of three points along it is taken.
    const drifts = [["hips"], ["hips", "chest"], ["chest"]].map((parts) => {
      const path = clip.allFrames.map((frame) => mean(parts.map((part) => clip.position(part, frame))));
      const centre = mean(path);
      return worstOf(clip.allFrames, (frame) => distance(path[frame - 1], centre));
    });
    const { item: frame, amount } = worstOf(drifts, (drift) => -drift.amount).item;
    const describe = (far: string): string => `The body is ${far} from the centre that it spins about.`;
    yield* tooFar(
      amount,
      share * anatomy.height,
      { frame, bone: anatomy.body.hips },
      describe,
      "Turn it about its hips, not about the root.",
    );
  },
};

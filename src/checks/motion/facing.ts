import { CannotRun } from "../check.js";
import { type MotionCheck, tooTurned, valueIn, worstOf } from "../subject.js";

/** The thresholds in this file are in degrees. They are wide because a fighting stance is turned well to one side. */
export const startsBackward: MotionCheck = {
  code: "starts-backward",
  threshold: 70,
  *run({ clip, state, anatomy }, allowed) {
    if (!state?.startsBackward) return;
    const describe = (angle: string): string =>
      `It starts ${angle} from facing backward. The game flips the facing on entering this state.`;
    yield* tooTurned(
      180 - Math.abs(clip.yaw(1)),
      allowed,
      { frame: 1, bone: anatomy.body.hips },
      describe,
      "Turn the first pose to face +Y.",
    );
  },
};

export const facesForward: MotionCheck = {
  code: "faces-forward",
  threshold: 70,
  *run({ clip, state, rules, anatomy }, allowed) {
    const when = rules.facesForward ?? (state?.startsBackward ? "end" : undefined);
    if (!when) return;
    const frame = when === "start" ? 1 : clip.frames;
    const describe = (angle: string): string => `It ${when}s ${angle} from facing forward.`;
    yield* tooTurned(
      Math.abs(clip.yaw(frame)),
      allowed,
      { frame, bone: anatomy.body.hips },
      describe,
      "Turn that pose to face −Y.",
    );
  },
};

/** When the character faces right on the game's screen, its right side is nearest to the camera. */
export const turnDirection: MotionCheck = {
  code: "turn-direction",
  threshold: 90,
  *run(subject, allowed) {
    const { clip, rules, anatomy } = subject;
    if (!rules.turnsToward) return;
    const side = valueIn(subject, rules.turnsToward);
    if (side !== "left" && side !== "right")
      throw new CannotRun(`values.${rules.turnsToward} is not left or right`, "Correct it in character.yaml.");
    const { item: frame } = worstOf(clip.allFrames, (at) => -Math.abs(Math.abs(clip.yaw(at)) - 90));
    const off = Math.abs(((clip.yaw(frame) - (side === "left" ? 90 : -90) + 540) % 360) - 180);
    const [wanted, axis] = side === "right" ? ["toward", "−X"] : ["away from", "+X"];
    const describe = (angle: string): string =>
      `With ${rules.turnsToward}: ${side} it must turn ${wanted} the camera, but half way it faces ${angle} from that.`;
    yield* tooTurned(
      off,
      allowed,
      { frame, bone: anatomy.body.chest },
      describe,
      `Turn it the other way, through facing ${axis}, or change values.${rules.turnsToward}.`,
    );
  },
};

export const faceUp: MotionCheck = {
  code: "face-up",
  threshold: 50,
  *run({ clip, rules, anatomy }, allowed) {
    if (!rules.liesFaceUp) return;
    const { item: frame, amount } = worstOf(
      clip.allFrames,
      (at) => (Math.acos(Math.max(-1, Math.min(1, clip.front(at, "chest")[1]))) * 180) / Math.PI,
    );
    const describe = (angle: string): string => `Its chest faces ${angle} from straight up, and it must lie face up.`;
    yield* tooTurned(amount, allowed, { frame, bone: anatomy.body.chest }, describe, "Lay it on its back.");
  },
};

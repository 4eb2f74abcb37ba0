import type { Vector3 } from "../../math/affine.js";
import { median } from "../../math/median.js";
import { add, flat, length, subtract } from "../../math/vector.js";
import { CannotRun } from "../check.js";
import type { ClipView } from "../clip-view.js";
import { type MotionCheck, tooFar, worstOf } from "../subject.js";
import { LEAST_TRAVEL } from "./loop-seam.js";

// A heel or toe is down while it is no higher above its lowest point than this share of the character's height.
const DOWN_WITHIN = 0.006;

interface PlantedStep {
  frame: number;
  /** Whether the foot was down in the step before, too. */
  goesOn: boolean;
  /**
   * How each end of the foot that is down moved since the previous frame. If the foot rolls over one end, the other end
   * is free to move.
   */
  moves: Vector3[];
}

/**
 * If a clip travels, the ground is taken to stand still. If it stays in place, the ground moves back at a constant
 * speed.
 */
export const footSlide: MotionCheck = {
  code: "foot-slide",
  threshold: 0.02,
  *run({ clip, rules, anatomy }, share) {
    if (!rules.plantsFeet) return;
    const feet = (["leftFoot", "rightFoot"] as const).map((foot) => ({
      bone: anatomy.body[foot],
      steps: plantedSteps(clip, anatomy.node(foot)),
    }));
    const speeds = feet.flatMap(({ steps }) => steps.flatMap(({ moves }) => moves.map(([, , z]) => z)));
    if (speeds.length === 0)
      throw new CannotRun(
        "no foot stays down for two frames in a row",
        "Plant each foot on the ground for a few frames.",
      );
    const travel = length(
      flat(subtract(clip.position("hips", clip.frames + 1), clip.position("hips", clip.loop?.start ?? 1))),
    );
    const ground: Vector3 = [0, 0, travel > LEAST_TRAVEL * anatomy.height ? 0 : median(speeds)];

    const slides = feet.flatMap(({ bone, steps }) => {
      let slid: Vector3 = [0, 0, 0];
      return steps.map(({ frame, goesOn, moves }) => {
        const slip = worstOf(
          moves.map((move) => subtract(move, ground)),
          (move) => -length(move),
        ).item;
        slid = goesOn ? add(slid, slip) : slip;
        return { bone, frame, metres: length(slid) };
      });
    });
    // Rounding picks the first frame on which the slide reaches its full length, not a later frame of the same length.
    const { bone, frame, metres } = worstOf(slides, (slide) => Math.round(slide.metres * 2000)).item;
    const describe = (far: string): string => `${bone} has slid ${far} since it was planted.`;
    yield* tooFar(
      metres,
      share * anatomy.height,
      { frame, bone },
      describe,
      "Give a planted foot linear keys, at the same speed as the other's.",
    );
  },
};

function plantedSteps(clip: ClipView, node: number): PlantedStep[] {
  const frames = clip.loop ? [...clip.allFrames, clip.frames + 1] : clip.allFrames;
  const ends = [0, clip.anatomy.rig.nodes[node].length].map((offset) => {
    const path = frames.map((frame) => clip.pointOn(node, frame, offset));
    const floor = Math.min(...path.map(([, y]) => y)) + DOWN_WITHIN * clip.anatomy.height;
    return { path, isDown: (frame: number): boolean => path[frame - 1][1] <= floor };
  });
  const steps = frames.slice(clip.loop?.start ?? 1).map((frame) => {
    const down = ends.filter(({ isDown }) => isDown(frame - 1) && isDown(frame));
    return { frame, moves: down.map(({ path }) => flat(subtract(path[frame - 1], path[frame - 2]))) };
  });
  // In a loop, start where the foot is lifted, so that a stance which spans the seam is not cut in two.
  const lifted = clip.loop
    ? Math.max(
        0,
        steps.findIndex(({ moves }) => moves.length === 0),
      )
    : 0;
  return [...steps.slice(lifted), ...steps.slice(0, lifted)]
    .map((step, index, all) => ({ ...step, goesOn: index > 0 && all[index - 1].moves.length > 0 }))
    .filter(({ moves }) => moves.length > 0);
}

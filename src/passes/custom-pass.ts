import { type Motion, worldOffset } from "../clip/motion.js";
import type { Rig } from "../clip/rig.js";
import { failure, messageOf } from "../diagnostics/failure.js";
import { suggest } from "../diagnostics/wording.js";
import { AFFINE } from "../math/affine.js";

/** A clip's sampled poses, which a pass may change. They are in metres, on glTF's axes. */
export interface EditableClip {
  readonly name: string;
  readonly character: string;
  /** The game frame of each pose, from 1. Around a step, some poses fall between frames. */
  readonly frames: readonly number[];
  /** Parents come before their children. */
  readonly bones: readonly string[];
  /** The bone's world matrix in a pose: the X, Y and Z axes, then the position. Write to it to change the pose. */
  matrix(bone: string, pose: number): Float64Array;
}

/** A project's own step between sampling and checking. It must depend on its input alone, because its result is cached. */
export interface CustomPass {
  name: string;
  run(clip: EditableClip): void;
}

/** Adds TypeScript types to a pass. List the pass under `passes` in the config. */
export function definePass(pass: CustomPass): CustomPass {
  return pass;
}

/** Changes the motion in place. */
export function runCustomPasses(
  passes: readonly CustomPass[],
  motion: Motion,
  rig: Rig,
  names: { name: string; character: string },
): void {
  const bones = rig.nodes.map(({ name }) => name);
  const matrix = (bone: string, pose: number): Float64Array => {
    if (!bones.includes(bone)) throw new Error(`There is no bone "${bone}". ${suggest(bone, bones)}`);
    if (motion.times[pose] === undefined) throw new Error(`There is no pose ${pose}.`);
    const at = worldOffset(motion, pose, bones.indexOf(bone));
    return motion.worlds.subarray(at, at + AFFINE);
  };
  for (const pass of passes) {
    try {
      pass.run({ ...names, frames: motion.times.map((time) => time + 1), bones, matrix });
    } catch (thrown) {
      throw customCodeFailure(`pass "${pass.name}"`, thrown, names.name);
    }
  }
}

export function customCodeFailure(what: string, thrown: unknown, clip: string): Error {
  const cause = messageOf(thrown);
  return failure("content", "custom-code", `The project's ${what} failed: ${cause}`, "Correct it in the config.", {
    clip,
  });
}

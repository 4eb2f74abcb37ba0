/** Chooses how the bones that a game does not have go along with poses that place only the game's bones. */

import type { InspectedBone } from "../../../blender/jobs.js";
import { length3, POSITION } from "../../../math/affine.js";

/** Two heads are at one place if they are closer than this share of the placed bone's length. */
const SAME_PLACE = 0.002;

/**
 * Maps each bone to the placed bone that it moves with, which is the one whose head is at the same place. That brings
 * along the controls and the handles of bendy bones, and so whatever reads them. Other bones are left to the rig.
 */
export function leadersOf(bones: readonly InspectedBone[], placedNames: readonly string[]): Record<string, string> {
  const names = new Set(placedNames);
  const placed = bones.filter(({ name }) => names.has(name));
  const leaderOf = (bone: InspectedBone): InspectedBone | undefined =>
    names.has(bone.name)
      ? bone
      : placed
          .filter((other) => headDistance(bone, other) <= other.length * SAME_PLACE)
          .sort((a, b) => alignment(bone, b) - alignment(bone, a))[0];
  return Object.fromEntries(
    bones.flatMap((bone) => {
      const leader = leaderOf(bone);
      return leader ? [[bone.name, leader.name]] : [];
    }),
  );
}

function headDistance({ rest: a }: InspectedBone, { rest: b }: InspectedBone): number {
  return length3(a[POSITION] - b[POSITION], a[POSITION + 1] - b[POSITION + 1], a[POSITION + 2] - b[POSITION + 2]);
}

/** A bone points along its Y axis. */
function alignment({ rest: a }: InspectedBone, { rest: b }: InspectedBone): number {
  return a[3] * b[3] + a[4] * b[4] + a[5] * b[5];
}

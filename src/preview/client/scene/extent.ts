/** How much room the character takes, at rest and in the shown state. */

import { computed } from "@preact/signals";
import { Box3, Vector3 } from "three";
import { build } from "../model/builds.js";
import { liveFrame } from "../model/live.js";
import { atRest, createPoser, type Moment } from "../model/sequence.js";
import { character, moments } from "../model/showing.js";
import { bonePoints } from "./joints.js";
import { cornersOf, outlineOf } from "./outline.js";

const SMALLEST_METRES = 0.01;
// The size to assume for an armature whose bones are all at one point.
const POINT_METRES = 1;
const FRAMES_MEASURED = 60;

const meshBox = computed(() => (build.value ? new Box3().setFromObject(build.value.createModel()) : new Box3()));

export const hasMesh = computed(() => !meshBox.value.isEmpty());

const bonesBox = computed(() =>
  new Box3().setFromPoints(character.value ? bonePoints(character.value, [atRest(character.value)]) : []),
);

const restBox = computed(() => {
  if (hasMesh.value) return meshBox.value;
  const box = bonesBox.value.clone();
  return box.min.equals(box.max) ? box.expandByScalar(POINT_METRES / 2) : box;
});

export const height = computed(() => Math.max(SMALLEST_METRES, ...restBox.value.getSize(new Vector3())));

/** Points around the character at rest. */
export const restOutline = computed(() => {
  const own = character.value;
  return own ? outlineIn([atRest(own)]) : [];
});

/** Points around the character in all of the shown state, or in the controller's present pose. */
export function motionOutline(): Vector3[] {
  const [all, live] = [moments.value, liveFrame.value];
  if (live && build.value && hasMesh.value)
    return outlineOf(build.value, [{ pose: live.pose, place: { ...live.place, x: 0, y: 0, z: 0 } }]);
  if (all.length === 0) return restOutline.value;
  const every = Math.ceil(all.length / FRAMES_MEASURED);
  const some = all.filter((_, index) => index % every === 0 || index === all.length - 1);
  return outlineIn(some);
}

/** The skin is measured, since bones may end far inside it, as in a large head, or far outside, as IK targets do. */
function outlineIn(some: readonly Moment[]): Vector3[] {
  if (!build.value) return [];
  const own = build.value.character;
  const poseAt = createPoser(own);
  const actors = some.map((moment) => ({ pose: poseAt(moment).slice(), place: moment.place }));
  const skin = outlineOf(build.value, actors);
  if (skin.length > 0) return skin;
  return [...bonePoints(own, some), ...cornersOf(restBox.value)];
}

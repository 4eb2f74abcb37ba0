/** How much room the character takes, at rest and in the shown state. */

import { computed } from "@preact/signals";
import { Box3, Vector3 } from "three";
import { build } from "../model/builds.js";
import { atRest } from "../model/sequence.js";
import { character, moments } from "../model/showing.js";
import { bonePoints } from "./joints.js";

const SMALLEST_METRES = 0.01;
// The size to assume for an armature whose bones are all at one point.
const POINT_METRES = 1;
const FRAMES_MEASURED = 30;

const meshBox = computed(() => (build.value ? new Box3().setFromObject(build.value.createModel()) : new Box3()));

export const hasMesh = computed(() => !meshBox.value.isEmpty());

const bonesBox = computed(() =>
  new Box3().setFromPoints(character.value ? bonePoints(character.value, [atRest(character.value)]) : []),
);

export const restBox = computed(() => {
  if (hasMesh.value) return meshBox.value;
  const box = bonesBox.value.clone();
  return box.min.equals(box.max) ? box.expandByScalar(POINT_METRES / 2) : box;
});

export const height = computed(() => Math.max(SMALLEST_METRES, ...restBox.value.getSize(new Vector3())));

/** A box around the bones in motion. Its margin is the height of the mesh above the highest bone. */
export const motionBox = computed(() => {
  const [own, all] = [character.value, moments.value];
  if (!own || all.length === 0) return restBox.value;
  const every = Math.ceil(all.length / FRAMES_MEASURED);
  const some = all.filter((_, index) => index % every === 0 || index === all.length - 1);
  const flesh = Math.max(height.value / 10, restBox.value.max.y - bonesBox.value.max.y);
  return new Box3().setFromPoints(bonePoints(own, some)).expandByScalar(flesh);
});

/** True if the motion would leave a view that is fitted to the rest pose. */
export const travels = computed(() => !restBox.value.clone().expandByScalar(height.value).containsBox(motionBox.value));

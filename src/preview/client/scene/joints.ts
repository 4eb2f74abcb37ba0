import { Matrix4, Vector3 } from "three";
import type { Character } from "../../../runtime/character.js";
import { nodeMatrix } from "../../../runtime/matrices.js";
import type { Place } from "../../../runtime/place.js";
import { createPoser, type Moment } from "../model/sequence.js";

/** The joints that are bones in Blender. */
export function bonesOf({ data }: Character): Character["data"]["joints"] {
  return data.joints.filter(({ scaleOf, segmentOf }) => (scaleOf ?? segmentOf) === undefined);
}

/** From the space of a character that stands at the place, to the stage's. */
export function placementOf({ x, y, z, yaw }: Place): Matrix4 {
  return new Matrix4().makeRotationY(yaw).setPosition(x, y, z);
}

/** A node's matrix on the stage, with the character standing at the given place. */
export function matrixOf(character: Character, pose: Float32Array, node: number, place: Place): Matrix4 {
  const matrix = new Matrix4();
  nodeMatrix(character.layout, pose, node, matrix.elements, placementOf(place).elements);
  return matrix;
}

export function pointOf(character: Character, pose: Float32Array, node: number, place: Place): Vector3 {
  return new Vector3().setFromMatrixPosition(matrixOf(character, pose, node, place));
}

/** Where every bone is at each of the moments. */
export function bonePoints(character: Character, moments: readonly Moment[]): Vector3[] {
  const [poseAt, bones] = [createPoser(character), bonesOf(character)];
  return moments.flatMap((moment) => {
    const pose = poseAt(moment);
    return bones.map(({ node }) => pointOf(character, pose, node, moment.place));
  });
}

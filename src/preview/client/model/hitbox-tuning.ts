/** The hitboxes of the shown frame, as things that can be moved. */

import { computed } from "@preact/signals";
import { Matrix3, Matrix4, Vector3 } from "three";
import type { Box } from "../../../format/state-boxes.js";
import { covers } from "../../../format/state-windows.js";
import type { HitboxEdit, Point } from "../../../format/tuning.js";
import type { Character } from "../../../runtime/character.js";
import { nodeMatrix } from "../../../runtime/matrices.js";
import { chosen } from "./choices.js";
import { unbuiltDrafts } from "./drafts.js";
import { ownValue } from "./own-value.js";
import { createPoser, type Moment } from "./sequence.js";
import { character, moment, state, stateName } from "./showing.js";
import { type Change, isEditing, tuning } from "./tuning.js";

export interface TunedHitbox {
  box: Box;
  moment: Moment;
  /** Absent if an empty in Blender places the box. */
  anchor?: { bone: string; offset: Point };
  change(fields: Pick<HitboxEdit, "offset" | "radius" | "data">): Change;
  /** The offset that puts the box this far from where it is, in the character's space. */
  offsetFor(moved: Vector3): Point;
}

const MILLIMETRES = 1000;
/** An offset is along an object's axes as Blender draws them, and the object's node has Y up. */
const Z_UP_TO_Y_UP = new Matrix3(1, 0, 0, 0, 0, 1, 0, -1, 0);

/** A state's boxes are edited on the ground. Its aerial clip has the same settings. */
export const tunedHitboxes = computed((): TunedHitbox[] => {
  if (!isEditing.value || chosen.isPlaying.value) return [];
  const [own, now] = [character.value, moment.value];
  if (!own || !now || now.state !== stateName.value || now.clip !== state.value?.clip) return [];
  return Object.hasOwn(own.data.states, now.state) ? now.hitboxes.map((box) => tuned(own, now, box)) : [];
});

export function toMillimetre(metres: number): number {
  return Math.round(metres * MILLIMETRES) / MILLIMETRES + 0;
}

function tuned(own: Character, now: Moment, box: Box): TunedHitbox {
  const { state: name, frame } = now;
  const anchor = anchorOf(name, box.name, frame);
  const axes = (): Matrix3 => axesOf(own, now, anchor?.bone ?? "");
  const offset = new Vector3(...(anchor?.offset ?? []));
  return {
    box,
    moment: now,
    anchor,
    change: (fields) => ({
      edit: { kind: "hitbox", state: name, name: box.name, frame, ...fields },
      moved: fields.offset && new Vector3(...fields.offset).sub(offset).applyMatrix3(axes()).toArray(),
    }),
    offsetFor: (moved) => moved.clone().applyMatrix3(axes().invert()).add(offset).toArray().map(toMillimetre) as Point,
  };
}

function anchorOf(stateOf: string, name: string, frame: number): TunedHitbox["anchor"] {
  const anchors = ownValue(tuning.value?.anchors, stateOf) ?? [];
  const at = (when: number) =>
    anchors.findLast((each) => each.name === name && each.ranges.some((range) => covers(range, when)));
  const anchor = at(frame);
  const drafted = unbuiltDrafts.value.flatMap(({ edit }) =>
    edit.kind === "hitbox" && edit.state === stateOf && edit.name === name && edit.offset && at(edit.frame) === anchor
      ? [edit.offset]
      : [],
  );
  return anchor && { bone: anchor.bone, offset: drafted.at(-1) ?? anchor.offset };
}

/** Turns an offset into a direction in the character's space. */
function axesOf(own: Character, now: Moment, bone: string): Matrix3 {
  const { joints, sockets } = own.data;
  const named = own.layout.nodes.findIndex(({ name }) => name === bone);
  const node = joints.find(({ name }) => name === bone)?.node ?? ownValue(sockets, bone)?.node ?? named;
  const matrix = new Matrix4();
  // A bone that stretches has its whole matrix on the last joint that carries its scale.
  if (node >= 0)
    nodeMatrix(
      own.layout,
      createPoser(own)(now),
      joints.findLast(({ scaleOf }) => scaleOf === node)?.node ?? node,
      matrix.elements,
    );
  const axes = new Matrix3().setFromMatrix4(matrix);
  return joints.some((joint) => joint.node === node) ? axes : axes.multiply(Z_UP_TO_Y_UP);
}

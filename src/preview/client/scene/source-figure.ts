/** A library's own skeleton, which plays the shown frame behind the character's back. */

import { computed, effect } from "@preact/signals";
import { Box3, Color, CylinderGeometry, InstancedMesh, MeshLambertMaterial, Object3D, Vector3 } from "three";
import type { Moment } from "../model/sequence.js";
import { moment, moments } from "../model/showing.js";
import { framesAround, type ShownSource, source, sources } from "../model/source.js";
import { height } from "./extent.js";
import { placementOf } from "./joints.js";
import type { StagePart } from "./stage-part.js";

const COLOURS = { left: 0x5fd0ff, right: 0xffa24d, middle: 0xe3e5ea };
// These are shares of the character's height, and of a bone's length.
const [GAP, THICKEST] = [0.75, 0.014];
const STOUTEST = 0.2;
const FRAMES_MEASURED = 60;
const UP = new Vector3(0, 1, 0);

const BONE = new CylinderGeometry(0.45, 1, 1, 8).translate(0, 0.5, 0);
const MATERIAL = new MeshLambertMaterial();

const room = computed(() => {
  const every = Math.ceil(moments.value.length / FRAMES_MEASURED);
  const points = moments.value.flatMap((now, index) => {
    const own = index % every === 0 && sources.value.get(now.clip);
    return typeof own === "object" ? jointsAt(own, now) : [];
  });
  return points.length > 0 ? new Box3().setFromPoints(points) : undefined;
});

export const sourceFigure: StagePart = ({ turntable, drawSoon }) => {
  effect(() => {
    const own = source.value;
    if (typeof own !== "object") return undefined;
    const bones = new InstancedMesh(BONE, MATERIAL, own.joints.length);
    for (const [joint, { side }] of own.joints.entries()) bones.setColorAt(joint, new Color(COLOURS[side ?? "middle"]));
    turntable.add(Object.assign(bones, { castShadow: true, frustumCulled: false }));
    const stop = effect(() => {
      if (moment.value) pose(bones, own, jointsAt(own, moment.value));
      drawSoon();
    });
    return () => {
      stop();
      bones.removeFromParent().dispose();
      drawSoon();
    };
  });
  return () => room.value;
};

/** The gap is along the stage's own axis, which both cameras look across. */
function jointsAt(own: ShownSource, { clipFrame, place }: Moment): Vector3[] {
  const [before, after, share] = framesAround(own, clipFrame);
  const placement = placementOf({ ...place, z: place.z - GAP * height.value });
  const on = (frame: number, joint: number) =>
    new Vector3().fromArray(own.coordinates, (frame * own.joints.length + joint) * 3);
  return own.joints.map((_, joint) => on(before, joint).lerp(on(after, joint), share).applyMatrix4(placement));
}

function pose(bones: InstancedMesh, { joints }: ShownSource, points: readonly Vector3[]): void {
  const bone = new Object3D();
  for (const [joint, { parent }] of joints.entries()) {
    bone.position.copy(points[parent] ?? points[joint]);
    const line = points[joint].clone().sub(bone.position);
    const radius = Math.min(THICKEST * height.value, STOUTEST * line.length());
    bone.scale.set(radius, line.length(), radius);
    bone.quaternion.setFromUnitVectors(UP, line.normalize());
    bone.updateMatrix();
    bones.setMatrixAt(joint, bone.matrix);
  }
  bones.instanceMatrix.needsUpdate = true;
}

/** The shapes that stand for hitboxes and hurtboxes on the stage. */

import { CapsuleGeometry, Mesh, MeshBasicMaterial, SphereGeometry, Vector3 } from "three";
import { ConvexGeometry } from "three/examples/jsm/geometries/ConvexGeometry.js";
import type { Box } from "../../../format/state-boxes.js";
import type { Place } from "../../../runtime/place.js";
import type { Moment } from "../model/sequence.js";
import { placementOf } from "./joints.js";

type Ends = [from: Vector3, to: Vector3];

// Most of a box is inside the body, so the body must not hide it.
const paint = (color: number, opacity: number) =>
  new MeshBasicMaterial({ color, opacity, transparent: true, depthTest: false, fog: false, toneMapped: false });
const [HURT, SWEEP, HIT] = [paint(0x22c3ff, 0.28), paint(0xff2038, 0.25), paint(0xff2038, 0.55)];
const TOUCHED = paint(0xffe14d, 0.5);
/** From the back to the front. All are behind the overlays' lines. */
const ORDER = [HURT, TOUCHED, SWEEP, HIT];

const UP = new Vector3(0, 1, 0);
const BALL = new SphereGeometry(1, 20, 10).getAttribute("position");

export function hurtboxMeshes({ hurtboxes, place }: Moment): Mesh[] {
  return hurtboxes.map(({ from, to, radius }) => capsule(placed(from, to, place), radius, HURT));
}

/** A hurtbox that a hitbox has just touched. */
export function touchedMesh({ from, to, radius }: Box, place: Place): Mesh {
  return capsule(placed(from, to, place), radius, TOUCHED);
}

/** A sweep includes the character's own travel, as it does in `overlaps`. */
export function hitboxMeshes({ hitboxes, place, lastPlace }: Moment): Mesh[] {
  return hitboxes.flatMap(({ from, to, lastFrom, lastTo, radius }) => {
    const [now, before] = [placed(from, to, place), placed(lastFrom, lastTo, lastPlace)];
    const hasMoved = radius > 0 && now.some((end, at) => !end.equals(before[at]));
    return [capsule(now, radius, HIT), ...(hasMoved ? [hull([...before, ...now], radius)] : [])];
  });
}

function placed(from: Box["from"], to: Box["to"], place: Place): Ends {
  const placement = placementOf(place);
  return [new Vector3(...from).applyMatrix4(placement), new Vector3(...to).applyMatrix4(placement)];
}

function capsule([from, to]: Ends, radius: number, material: MeshBasicMaterial): Mesh {
  const mesh = inOrder(new Mesh(new CapsuleGeometry(radius, from.distanceTo(to), 8, 24), material));
  mesh.position.lerpVectors(from, to, 0.5);
  if (!from.equals(to)) mesh.quaternion.setFromUnitVectors(UP, to.clone().sub(from).normalize());
  return mesh;
}

/** One skin round all the ends, since see-through shapes that overlap would add up to a solid colour. */
function hull(ends: readonly Vector3[], radius: number): Mesh {
  const ballAt = (end: Vector3): Vector3[] =>
    Array.from({ length: BALL.count }, (_, at) =>
      new Vector3().fromBufferAttribute(BALL, at).multiplyScalar(radius).add(end),
    );
  return inOrder(new Mesh(new ConvexGeometry(ends.flatMap(ballAt)), SWEEP));
}

function inOrder(mesh: Mesh<Mesh["geometry"], MeshBasicMaterial>): Mesh {
  mesh.renderOrder = 1 + ORDER.indexOf(mesh.material);
  return mesh;
}

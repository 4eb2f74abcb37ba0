import {
  BufferGeometry,
  ConeGeometry,
  Group,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshBasicMaterial,
  Points,
  PointsMaterial,
  Vector3,
} from "three";
import { CSS2DObject } from "three/examples/jsm/renderers/CSS2DRenderer.js";
import type { Finding } from "../../../format/preview-status.js";
import type { Character } from "../../../runtime/character.js";
import type { Place } from "../../../runtime/place.js";
import { createPoser, type Moment } from "../model/sequence.js";
import { bonesOf, matrixOf, pointOf } from "./joints.js";

const ON_TOP = { depthTest: false, transparent: true, fog: false, toneMapped: false };
const pen = (color: number, size: number) => ({
  line: new LineBasicMaterial({ color, ...ON_TOP }),
  dot: new PointsMaterial({ color, size, sizeAttenuation: false, ...ON_TOP }),
});
type Pen = ReturnType<typeof pen>;

const [BONE, PATH] = [pen(0x7fe3ff, 5), pen(0xffd866, 4)];
const AXES = [pen(0xff5566, 1), pen(0x88dd44, 1), pen(0x4499ff, 1)];
const BLOW = new MeshBasicMaterial({ color: 0xff6b6b, transparent: true, fog: false, toneMapped: false });
/** Lines are drawn last, over the boxes. */
const LINE_ORDER = 10;
const STILL_METRES = 0.001;

/** Lines, boxes and labels over the character. They are few, and are made again for each picture. */
export class Overlays extends Group {
  wipe(): void {
    for (const part of this.children) if ("geometry" in part) (part.geometry as BufferGeometry).dispose();
    this.clear();
  }

  drawSkeleton(character: Character, pose: Float32Array, place: Place): void {
    const at = (node: number): Vector3 => pointOf(character, pose, node, place);
    const bones = bonesOf(character);
    // The line from the root to the hips is not a limb, so it is not drawn.
    const limbs = bones.flatMap(({ node, parent }) =>
      parent === undefined || parent === bones[0].node ? [] : [at(parent), at(node)],
    );
    this.#draw(
      BONE,
      limbs,
      bones.map(({ node }) => at(node)),
    );
  }

  drawSockets(character: Character, pose: Float32Array, place: Place, size: number): void {
    for (const [name, { node }] of Object.entries(character.data.sockets ?? {})) {
      const matrix = matrixOf(character, pose, node, place);
      const origin = new Vector3().setFromMatrixPosition(matrix);
      for (const [axis, color] of AXES.entries())
        this.#draw(color, [origin, new Vector3().setFromMatrixColumn(matrix, axis).setLength(size).add(origin)], []);
      this.#label(name, "socket", origin);
    }
  }

  drawPath(points: Vector3[]): void {
    this.#draw(
      PATH,
      points.slice(1).flatMap((point, before) => [points[before], point]),
      points,
    );
  }

  /**
   * Draws a dart at chest height that points at the origin from the angle `radians`. It fades with the hit's weight.
   */
  drawBlow(radians: number, weight: number, height: number): void {
    const dart = new ConeGeometry(0.035 * height, 0.2 * height).rotateX(-Math.PI / 2);
    BLOW.opacity = Math.min(1, 2 * weight);
    this.add(new Mesh(dart.translate(0, 0.65 * height, 0.42 * height).rotateY(radians), BLOW));
  }

  /** A bone that is not in the game's skeleton is marked at the joint that is nearest to it. */
  markBone(character: Character, pose: Float32Array, place: Place, { bone, joint }: Finding): void {
    const node = character.data.joints.find(({ name }) => name === (joint ?? bone))?.node;
    if (bone === undefined || node === undefined) return;
    const text = joint === undefined ? bone : `${bone}, near ${joint}`;
    this.#label(text, "marked-bone", pointOf(character, pose, node, place));
  }

  #draw({ line, dot }: Pen, segments: Vector3[], dots: Vector3[]): void {
    const [lines, points] = [segments, dots].map((each) => new BufferGeometry().setFromPoints(each));
    for (const part of [new LineSegments(lines, line), new Points(points, dot)]) {
      part.renderOrder = LINE_ORDER;
      this.add(part);
    }
  }

  #label(text: string, className: string, at: Vector3): void {
    const anchor = Object.assign(document.createElement("div"), { className });
    anchor.appendChild(document.createElement("span")).textContent = text;
    const label = new CSS2DObject(anchor);
    label.position.copy(at);
    this.add(label);
  }
}

/** The root's position on each frame. If the root stays still, the first bone under it that moves is used instead. */
export function rootPath(character: Character, moments: readonly Moment[]): Vector3[] {
  const poseAt = createPoser(character);
  for (const { node } of bonesOf(character)) {
    const points = moments.map((moment) => pointOf(character, poseAt(moment), node, moment.place));
    if (points.some((point) => point.distanceTo(points[0]) > STILL_METRES)) return points;
  }
  return [];
}

import {
  InterpolateDiscrete,
  InterpolateLinear,
  type KeyframeTrack,
  NumberKeyframeTrack,
  type Object3D,
  QuaternionKeyframeTrack,
  VectorKeyframeTrack,
} from "three";
import { isNodeTarget } from "../format/gltf-json.js";
import type { TargetedCurve } from "../format/pack.js";
import { partsOf } from "./parts.js";

const KINDS = {
  translation: [VectorKeyframeTrack, "position"],
  rotation: [QuaternionKeyframeTrack, "quaternion"],
  scale: [VectorKeyframeTrack, "scale"],
  weights: [NumberKeyframeTrack, "morphTargetInfluences"],
} as const;

/** The tracks that three.js's own loader would make of a channel. Like that loader, this passes over pointers. */
export function tracksOf(
  { target, stepped, seconds, values }: TargetedCurve,
  nodes: readonly Object3D[],
): KeyframeTrack[] {
  if (!isNodeTarget(target)) return [];
  const [Track, property] = KINDS[target.path];
  const node = nodes[target.node];
  const morphed = partsOf(node).filter((part) => "isMesh" in part);
  return (target.path === "weights" ? morphed : [node]).map(
    ({ name }) => new Track(`${name}.${property}`, seconds, values, stepped ? InterpolateDiscrete : InterpolateLinear),
  );
}

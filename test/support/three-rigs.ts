/** Hands three.js skeletons to the retargeting code directly, so that it can be tested and timed without a build. */

import { type AnimationClip, AnimationMixer, type Bone, LoopOnce, Matrix4, type Object3D, Vector3 } from "three";
import { emptyMotion, type Motion } from "../../src/clip/motion.js";
import type { RigNode } from "../../src/clip/rig.js";
import type { Fit, Fitted } from "../../src/retarget/fit.js";
import type { Joints, Trace } from "./retargeting.js";

export interface ThreeRig {
  root: Object3D;
  bones: Object3D[];
  nodes: RigNode[];
}

const affineOf = ({ elements }: Matrix4): number[] => elements.filter((_, at) => at % 4 < 3);

export function rigOf(root: Object3D): ThreeRig {
  const all: Object3D[] = [];
  root.updateMatrixWorld(true);
  root.traverse((node) => all.push(node));
  const skinned = all.filter((node) => (node as Bone).isBone && !/_scale$|^ENDSITE/.test(node.name));
  const bones = skinned.length > 0 ? skinned : all.slice(2);
  const nodes = bones.map(
    (bone): RigNode => ({
      name: bone.userData.name ?? bone.name,
      kind: "bone",
      parent: bones.indexOf(bone.parent as Object3D),
      rest: affineOf(bone.matrixWorld),
      correction: affineOf(new Matrix4()),
      sampled: true,
      length: Math.max(0, ...bone.children.map(({ position }) => position.y)) || bone.position.length() / 4,
      reach: 0,
    }),
  );
  return { root, bones, nodes };
}

/** The frames are spread evenly from the clip's first key to its last. */
export function motionOf({ root, bones }: ThreeRig, clip: AnimationClip, fps: number): Motion {
  const start = Math.min(...clip.tracks.map(({ times }) => times[0]));
  const steps = Math.max(1, Math.round((clip.duration - start) * fps));
  const times = Array.from({ length: steps + 1 }, (_, step) => start + ((clip.duration - start) * step) / steps);
  const motion = emptyMotion(times, bones.length, 0);
  const mixer = new AnimationMixer(root);
  const action = mixer.clipAction(clip).setLoop(LoopOnce, 1).play();
  action.paused = true;
  for (const [pose, time] of times.entries()) {
    action.time = time;
    mixer.update(0);
    root.updateMatrixWorld(true);
    for (const [node, bone] of bones.entries())
      motion.worlds.set(affineOf(bone.matrixWorld), (pose * bones.length + node) * 12);
  }
  mixer.stopAllAction();
  root.updateMatrixWorld(true);
  return motion;
}

export async function carry(fit: Fit | undefined, motion: Motion): Promise<Fitted> {
  if (!fit) throw new Error("The skeletons were not mapped.");
  const whole = async () => motion;
  return (await fit.prepare({ evenly: whole, take: whole, isCut: false }))(motion);
}

export function matrixIn(worlds: Float64Array, nodes: readonly RigNode[], pose: number, name: string): Matrix4 {
  const node = nodes.findIndex((each) => each.name === name);
  if (node < 0) throw new Error(`There is no bone "${name}".`);
  return matrixAt(worlds, pose * nodes.length + node);
}

export function matrixAt(worlds: Float64Array, index: number): Matrix4 {
  const m = worlds.subarray(index * 12);
  return new Matrix4().fromArray([0, 3, 6, 9].flatMap((at) => [...m.subarray(at, at + 3), at === 9 ? 1 : 0]));
}

export function traceOf(worlds: Float64Array, nodes: readonly RigNode[], { sides, head }: Joints): Trace {
  const placeIn = (matrices: Float64Array, pose: number) => (name: string) =>
    new Vector3().setFromMatrixPosition(matrixIn(matrices, nodes, pose, name));
  const atRest = placeIn(Float64Array.from(nodes.flatMap(({ rest }) => rest)), 0);
  const [hip, knee, ankle] = sides[0].slice(3).map(atRest);
  return {
    frames: Array.from({ length: worlds.length / 12 / nodes.length }, (_, pose) =>
      sides.map((side) => side.map(placeIn(worlds, pose))),
    ),
    height: hip.distanceTo(knee) + knee.distanceTo(ankle) + atRest(head).distanceTo(hip),
  };
}

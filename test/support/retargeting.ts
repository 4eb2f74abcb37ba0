/** Measures retargeted clips against their sources, with three.js alone. The joints are named here, and not found. */

import { readFileSync } from "node:fs";
import { type AnimationClip, AnimationMixer, LoopOnce, type Object3D, PropertyBinding, Vector3 } from "three";
import { BVHLoader } from "three/examples/jsm/loaders/BVHLoader.js";
import { FBXLoader } from "three/examples/jsm/loaders/FBXLoader.js";
import { loadInThree } from "./three-player.js";

/** For the left and then the right: shoulder, elbow, wrist, hip, knee, ankle and any toe. */
export interface Joints {
  sides: string[][];
  head: string;
}

export function joints(head: string, marks: [string, string], line: string): Joints {
  return { head, sides: marks.map((mark) => line.replaceAll("*", mark).split(" ")) };
}

const RIGIFY = "DEF-upper_arm.* DEF-forearm.* DEF-hand.* DEF-thigh.* DEF-shin.* DEF-foot.* DEF-toe.*";
const KAYKIT = joints("head", ["l", "r"], "upperarm.* lowerarm.* wrist.* upperleg.* lowerleg.* foot.* toes.*");
const PAB = joints("Head", ["Left", "Right"], "*Arm *ForeArm *Hand *UpLeg *Leg *Foot *FootThumb1");
PAB.sides[0][2] = "Lefthand";

/** By their paths in the folder of public motion. `clip` is the name of a file's only take in the game. */
export const PUBLIC_MOTION: Record<string, { joints: Joints; clip?: string }> = {
  "universal-library/human-base-animations.glb": { joints: joints("DEF-head", ["L", "R"], RIGIFY) },
  "kaykit-melee/Med_CombatMelee.glb": { joints: KAYKIT },
  "cmu/01_01.bvh": {
    joints: joints("Head", ["Left", "Right"], "*Arm *ForeArm *Hand *UpLeg *Leg *Foot *ToeBase"),
    clip: "01_01",
  },
  "pab-walk/walk.fbx": { joints: PAB, clip: "walk" },
};

export const PUBLIC_CHARACTERS: Record<string, Joints> = {
  fighter: joints("DEF-spine.006", ["L", "R"], RIGIFY),
  "quaternius-alien": joints("Head", ["L", "R"], "UpperArm.* LowerArm.* Palm.* UpperLeg.* LowerLeg.* Foot.*"),
  "kaykit-knight": KAYKIT,
};

export interface Animated {
  root: Object3D;
  clips: AnimationClip[];
}

export async function loadAnimated(file: string | Uint8Array): Promise<Animated> {
  const bytes = typeof file === "string" ? readFileSync(file) : file;
  const name = typeof file === "string" ? file : "";
  if (name.endsWith(".bvh")) {
    const { skeleton, clip } = new BVHLoader().parse(bytes.toString());
    return { root: skeleton.bones[0], clips: [clip] };
  }
  if (name.endsWith(".fbx")) {
    // The loader asks the window for a camera's aspect.
    Object.assign(globalThis, { window: { innerWidth: 1, innerHeight: 1 } });
    const root = new FBXLoader().parse(Uint8Array.from(bytes).buffer, "");
    Reflect.deleteProperty(globalThis, "window");
    return { root, clips: root.animations.toSorted((a, b) => b.tracks.length - a.tracks.length).slice(0, 1) };
  }
  const { gltf } = await loadInThree(bytes);
  return { root: gltf.scene, clips: gltf.animations };
}

export function nodeOf(root: Object3D, name: string): Object3D {
  const node = root.getObjectByName(PropertyBinding.sanitizeNodeName(name)) ?? root.getObjectByName(name);
  if (!node) throw new Error(`There is no node "${name}".`);
  return node;
}

/** Each side's joints on each frame, and the height of the head at rest. */
export interface Trace {
  frames: Vector3[][][];
  height: number;
}

/** The frames are spread evenly from the clip's first key to its last. */
export function trace({ root }: Animated, clip: AnimationClip, { sides, head }: Joints, frames: number): Trace {
  const nodes = sides.map((side) => side.map((name) => nodeOf(root, name)));
  const placeOf = (node: Object3D) => node.getWorldPosition(new Vector3());
  const [hip, knee, ankle] = nodes[0].slice(3).map(placeOf);
  const height = hip.distanceTo(knee) + knee.distanceTo(ankle) + placeOf(nodeOf(root, head)).distanceTo(hip);
  const start = Math.min(...clip.tracks.map(({ times }) => times[0]));
  const mixer = new AnimationMixer(root);
  const action = mixer.clipAction(clip).setLoop(LoopOnce, 1).play();
  action.paused = true;
  const traced = Array.from({ length: frames }, (_, frame) => {
    action.time = start + ((clip.duration - start) * frame) / Math.max(1, frames - 1);
    mixer.update(0);
    return nodes.map((side) => side.map(placeOf));
  });
  mixer.stopAllAction();
  return { frames: traced, height };
}

/** In degrees, for each frame and each of the eight long bones. */
export function limbErrors(source: Trace, target: Trace): number[] {
  const way = (side: Vector3[], joint: number) => side[joint + 1].clone().sub(side[joint]);
  return source.frames.flatMap((sides, frame) =>
    sides.flatMap((side, at) =>
      [0, 1, 3, 4].map((joint) => (way(side, joint).angleTo(way(target.frames[frame][at], joint)) * 180) / Math.PI),
    ),
  );
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? 0;
}

/**
 * How much further than the source's a planted ankle or toe slides, as a share of the height up to the head's joint.
 * It is planted while the source's is within 2% of that height from its lowest, and moves with the floor to within 15%
 * of it in a second. Under a clip that is named as a walk, the floor moves as those joints mostly do.
 */
export function addedSlide(source: Trace, target: Trace, fps: number, clip: string): number {
  const soles = [0, 1].flatMap((side) => [5, 6].map((joint) => [side, joint]));
  const shared = soles.filter(([side, joint]) => source.frames[0][side][joint] && target.frames[0][side][joint]);
  const stepsOf = ({ frames, height }: Trace) =>
    shared.map(([side, joint]) =>
      frames
        .slice(1)
        .map((sides, at) => sides[side][joint].clone().sub(frames[at][side][joint]).setY(0).divideScalar(height)),
    );
  const walks = /walk|jog|sprint|fwd|push/i.test(clip);
  const floorOf = (steps: Vector3[][], counts: boolean[][]) => {
    const own = steps.flatMap((sole, at) => sole.filter((_, frame) => counts[at][frame]));
    return new Vector3(
      percentile(
        own.map(({ x }) => x),
        0.5,
      ),
      0,
      percentile(
        own.map(({ z }) => z),
        0.5,
      ),
    );
  };
  const low = shared.map(([side, joint]) => {
    const heights = source.frames.map((sides) => sides[side][joint].y);
    const most = percentile(heights, 0.05) + 0.02 * source.height;
    return heights.slice(1).map((y, at) => Math.max(y, heights[at]) < most);
  });
  const [theirs, ours] = [source, target].map(stepsOf);
  const floor = walks ? floorOf(theirs, low) : new Vector3();
  const planted = low.map((sole, at) =>
    sole.map((is, frame) => is && theirs[at][frame].distanceTo(floor) < 0.15 / fps),
  );
  const floors = [theirs, ours].map((steps) => (walks ? floorOf(steps, planted) : floor));

  let most = 0;
  for (const [at, sole] of planted.entries()) {
    const drifts = [new Vector3(), new Vector3()];
    for (const [frame, isPlanted] of sole.entries()) {
      for (const [who, steps] of [theirs, ours].entries()) {
        if (isPlanted) drifts[who].add(steps[at][frame]).sub(floors[who]);
        else drifts[who].set(0, 0, 0);
      }
      most = Math.max(most, drifts[1].length() - drifts[0].length());
    }
  }
  return most;
}

export interface Errors {
  clip: string;
  angles: number[];
  slide: number;
}

/** Compares every clip of a source with the bundle's of the same name. An open loop's closing pose is left out. */
export function compareClips(
  source: Animated & { joints: Joints; clip?: string },
  target: Animated & { joints: Joints; fps: number },
): Errors[] {
  return source.clips.map((clip) => {
    const name = source.clip ?? clip.name;
    const own = target.clips.find((each) => each.name === name)?.clone();
    if (!own) throw new Error(`The bundle has no clip "${name}".`);
    const seconds = clip.duration - Math.min(...clip.tracks.map(({ times }) => times[0]));
    const steps = Math.round(seconds * target.fps);
    own.duration = Math.min(own.duration, steps / target.fps);
    const theirs = clip.clone();
    if (!/_Loop$/.test(name)) theirs.duration = Math.min(clip.duration, clip.duration - seconds + own.duration);
    const [a, b] = [trace(source, theirs, source.joints, steps + 1), trace(target, own, target.joints, steps + 1)];
    return { clip: name, angles: limbErrors(a, b), slide: addedSlide(a, b, target.fps, name) };
  });
}

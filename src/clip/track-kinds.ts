/** The kinds of track that a clip can have. Reducing, additive clips and the .glb all work from this one table. */

import type { NodeTarget } from "../format/gltf-json.js";
import { column } from "../math/column.js";
import { JOINT_PATHS, type JointPath } from "../math/curve.js";
import { TRS } from "../math/trs.js";
import type { Motion } from "./motion.js";
import { type MorphGroup, morphGroups, type Rig } from "./rig.js";
import type { Skeleton } from "./skeleton.js";

/** One target's value in every pose of a clip. */
export interface ChannelValues {
  /** Which joint, morph group or other thing is animated. Each kind numbers its own targets from 0. */
  target: number;
  values: Float32Array;
  rest: readonly number[];
  /** For each component: the metres that a change of 1 moves the farthest point that depends on it. */
  levers: readonly number[];
}

export interface TrackKind {
  /** Takes this kind's channels out of a clip. The joints' kinds have none here, since they share out one tolerance. */
  channels?(motion: Motion, rig: Rig): ChannelValues[];
  /** The value in a clip that does not move the target. */
  rest(target: number, rig: Rig, skeleton: Skeleton): number[];
  /** The value with which an additive clip leaves the target as it is. Without one, that is zero. */
  noDifference?: number[];
  /** The target's name in messages. */
  nameOf(target: number, rig: Rig, skeleton: Skeleton): string;
  /**
   * `morphNodes` has the glTF node of each morph group. A joint's node has the joint's own index. A kind that leaves this
   * out is written by `gltf/property-channels.ts`.
   */
  gltfTarget?(target: number, morphNodes: readonly number[]): NodeTarget;
  /** Where the value goes in a pose. A kind that moves no vertex leaves this out, and is then not in FBX files. */
  placeInPose?(target: number, groups: readonly MorphGroup[]): { table: "locals" | "weights"; at: number };
}

function jointKind(path: JointPath, noDifference?: number[]): TrackKind {
  const { offset, width } = JOINT_PATHS[path];
  return {
    rest: (joint, _, { joints }) => joints[joint].rest.slice(offset, offset + width),
    noDifference,
    nameOf: (joint, _, { joints }) => joints[joint].name,
    gltfTarget: (joint) => ({ node: joint, path }),
    placeInPose: (joint) => ({ table: "locals", at: joint * TRS + offset }),
  };
}

const morphWeights: TrackKind = {
  channels: (motion, rig) =>
    morphGroups(rig.morphs).map(({ first, count }, group) => {
      const morphs = rig.morphs.slice(first, first + count);
      return {
        target: group,
        values: column(motion.weights, motion.morphCount, first, count),
        rest: morphs.map((morph) => morph.rest),
        // Games read weights too, so an artist's slight morph is still kept as if it moved a vertex by 10 cm.
        levers: morphs.map(({ reach, corrects }) => (corrects === undefined ? Math.max(reach, 0.1) : reach)),
      };
    }),
  rest(group, { morphs }) {
    const { first, count } = morphGroups(morphs)[group];
    return morphs.slice(first, first + count).map((morph) => morph.rest);
  },
  nameOf: (group, { morphs }) => morphGroups(morphs)[group].object,
  gltfTarget: (group, morphNodes) => ({ node: morphNodes[group], path: "weights" }),
  placeInPose: (group, groups) => ({ table: "weights", at: groups[group].first }),
};

const property: TrackKind = {
  rest: (target, { properties }) => properties[target].rest ?? Array<number>(properties[target].width).fill(0),
  nameOf: (target, { properties }) => properties[target].holder,
};

/** Moves a joint of a hidden mesh to where its other joints are, so that the whole mesh shrinks to one point. */
const gathering: TrackKind = {
  rest: () => [0, 0, 0],
  nameOf: (target, { properties, nodes }) => properties[Math.floor(target / nodes.length)].holder,
};

/** A clip's channels are written in this order. */
export const TRACK_KINDS = {
  translation: jointKind("translation"),
  rotation: jointKind("rotation", [0, 0, 0, 1]),
  scale: jointKind("scale", [1, 1, 1]),
  weights: morphWeights,
  property,
  gathering,
};

export type TrackPath = keyof typeof TRACK_KINDS;

export const TRACK_PATHS = Object.keys(TRACK_KINDS) as TrackPath[];

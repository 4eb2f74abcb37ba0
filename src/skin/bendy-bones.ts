/**
 * Turns bendy bones into joints. A bone of n segments has n + 1 *ends*, and Blender moves a vertex by a blend of the
 * two ends that it lies between. A *bend* is the matrix by which an end has moved, in the space of its bone.
 */

import { LEAST_REACH, sphereError } from "../clip/error-measure.js";
import type { GroupBone, SourceMesh } from "../clip/mesh.js";
import type { RigNode } from "../clip/rig.js";
import { segmentName } from "../clip/skeleton.js";
import { AFFINE, affine, inverse, length3, multiply, product, transformPoint } from "../math/affine.js";
import { freeName } from "../passes/make-skeleton.js";

export interface BendyBone {
  node: number;
  segments: number;
  /** The index of its first end, among the ends of all the rig's bendy bones. */
  firstEnd: number;
}

/** How much of the meshes lies beside an end: the largest weight there, and the distance to the farthest vertex. */
export interface EndExtent {
  weight: number;
  reach: number;
}

export function bendyBonesOf(deformers: readonly GroupBone[]): BendyBone[] {
  let ends = 0;
  return deformers
    .filter(({ segments, dropped }) => segments > 1 && !dropped)
    .map(({ node, segments }) => {
      ends += segments + 1;
      return { node, segments, firstEnd: ends - segments - 1 };
    });
}

export function endCount(bones: readonly BendyBone[]): number {
  return bones.reduce((sum, { segments }) => sum + segments + 1, 0);
}

/** The matrix from an end's own space to its bone's, at rest. */
export function endOffset({ length }: RigNode, { segments }: BendyBone, end: number): Float64Array {
  return affine([1, 0, 0, 0, 1, 0, 0, 0, 1, 0, (length * end) / segments, 0]);
}

/** The ends that divide a bone most evenly into this many spans. With no spans, the bone stays straight. */
export function evenEnds({ segments }: BendyBone, spans: number): number[] {
  return spans === 0 ? [] : Array.from({ length: spans + 1 }, (_, at) => Math.round((at * segments) / spans));
}

/** The two of `ends` that a place along the bone lies between, as indices, and how far it is toward the second. */
function spanAt(ends: readonly number[], place: number): [first: number, second: number, share: number] {
  const second = ends.findIndex((end) => end > place);
  if (second <= 0) return second === 0 ? [0, 0, 0] : [ends.length - 1, ends.length - 1, 0];
  return [second - 1, second, (place - ends[second - 1]) / (ends[second] - ends[second - 1])];
}

/** Returns a function that gives a vertex's place in the space of a bone. */
function inBoneSpace({ bake, positions }: SourceMesh, nodes: readonly RigNode[]) {
  const matrices = nodes.map(({ rest }) => product(inverse(affine(rest)), bake));
  return (node: number, vertex: number) =>
    transformPoint(matrices[node], 0, positions[vertex * 3], positions[vertex * 3 + 1], positions[vertex * 3 + 2]);
}

export function endExtents(
  meshes: readonly SourceMesh[],
  nodes: readonly RigNode[],
  bones: readonly BendyBone[],
): EndExtent[] {
  const extents = Array.from({ length: endCount(bones) }, () => ({ weight: 0, reach: 0 }));
  for (const mesh of meshes) {
    const { weightCounts, groups, weights, groupBones } = mesh;
    const placeIn = inBoneSpace(mesh, nodes);
    const bendyOf = groupBones.map((group) => bones.find(({ node }) => node === group?.node && !group.dropped));
    for (let vertex = 0, first = 0; vertex < weightCounts.length; first += weightCounts[vertex++]) {
      const last = first + weightCounts[vertex];
      let total = 0;
      for (let at = first; at < last; at++) total += groupBones[groups[at]] ? weights[at] : 0;
      for (let at = first; at < last; at++) {
        const bone = bendyOf[groups[at]];
        if (!bone || !(weights[at] > 0)) continue;
        const [x, y, z] = placeIn(bone.node, vertex);
        const step = nodes[bone.node].length / bone.segments;
        const place = Math.min(Math.max(y / step, 0), bone.segments);
        for (const end of [Math.floor(place), Math.ceil(place)]) {
          const extent = extents[bone.firstEnd + end];
          extent.weight = Math.max(extent.weight, weights[at] / total);
          extent.reach = Math.max(extent.reach, length3(x, y - end * step, z));
        }
      }
    }
  }
  return extents;
}

/** For each bone and each number of spans, the furthest that a vertex can be from where all the segments put it. */
export function spanErrors(
  bends: Float64Array,
  nodes: readonly RigNode[],
  bones: readonly BendyBone[],
  extents: readonly EndExtent[],
): number[][] {
  const stride = extents.length * AFFINE;
  const [blended, ours, theirs] = [affine(), affine(), affine()];
  const errorAt = (bone: BendyBone, kept: readonly number[], end: number): number => {
    const { weight, reach } = extents[bone.firstEnd + end];
    if (weight === 0 || kept.includes(end)) return 0;
    const [offset, extent] = [endOffset(nodes[bone.node], bone, end), { reach, length: 0 }];
    const [first, second, share] = spanAt(kept, end);
    blended.set(affine());
    let worst = 0;
    for (let start = bone.firstEnd * AFFINE; start < bends.length; start += stride) {
      const a = start + kept[first] * AFFINE;
      const b = start + kept[second] * AFFINE;
      if (kept.length > 0)
        for (let k = 0; k < AFFINE; k++) blended[k] = bends[a + k] + (bends[b + k] - bends[a + k]) * share;
      multiply(ours, 0, blended, 0, offset, 0);
      multiply(theirs, 0, bends, start + end * AFFINE, offset, 0);
      worst = Math.max(worst, sphereError(ours, 0, theirs, 0, extent));
    }
    return worst * weight;
  };
  return bones.map((bone) => {
    const all = evenEnds(bone, bone.segments);
    return all
      .map((spans) => evenEnds(bone, spans))
      .map((kept) => Math.max(...all.map((end) => errorAt(bone, kept, end))));
  });
}

/** The rig's nodes, followed by a node for each of the ends that `kept` lists for each bone. */
export function withSegmentNodes(
  nodes: readonly RigNode[],
  bones: readonly BendyBone[],
  kept: readonly number[][],
): RigNode[] {
  const names = new Set(nodes.map(({ name }) => name));
  const added = bones.flatMap((bone, index) =>
    kept[index].map((end): RigNode => {
      const parent = nodes[bone.node];
      return {
        name: freeName(segmentName(parent.name, end), names),
        kind: "bone",
        parent: bone.node,
        rest: [...product(affine(parent.rest), endOffset(parent, bone, end))],
        correction: [...affine()],
        sampled: true,
        length: parent.length / bone.segments,
        reach: LEAST_REACH,
        segmentEnd: end,
      };
    }),
  );
  return [...nodes, ...added];
}

/** Shares each weight on a bendy bone between the two segment nodes that the vertex lies between. */
export function withSegmentWeights(mesh: SourceMesh, nodes: readonly RigNode[]): SourceMesh {
  const groupBones = [...mesh.groupBones];
  const splits = mesh.groupBones.map((bone) => {
    const own = [...nodes.entries()].filter(([, node]) => node.segmentEnd !== undefined && node.parent === bone?.node);
    if (!bone || bone.dropped || own.length === 0) return undefined;
    const firstGroup = groupBones.length;
    groupBones.push(...own.map(([node]) => ({ node, dropped: false, segments: 1 })));
    return { ...bone, firstGroup, ends: own.map(([, { segmentEnd = 0 }]) => segmentEnd) };
  });
  if (!splits.some(Boolean)) return mesh;

  const placeIn = inBoneSpace(mesh, nodes);
  const weightCounts = mesh.weightCounts.slice();
  const [groups, weights] = [new Uint32Array(mesh.groups.length * 2), new Float32Array(mesh.groups.length * 2)];
  for (let vertex = 0, from = 0, to = 0; vertex < weightCounts.length; vertex++) {
    for (const last = from + mesh.weightCounts[vertex]; from < last; from++, to++) {
      groups[to] = mesh.groups[from];
      weights[to] = mesh.weights[from];
      const split = splits[groups[to]];
      if (!split) continue;
      const place = (placeIn(split.node, vertex)[1] / nodes[split.node].length) * split.segments;
      const [first, second, share] = spanAt(split.ends, place);
      groups.set([split.firstGroup + first, split.firstGroup + second], to);
      weights.set([weights[to] * (1 - share), weights[to] * share], to++);
      weightCounts[vertex]++;
    }
  }
  return { ...mesh, weightCounts, groups, weights, groupBones };
}

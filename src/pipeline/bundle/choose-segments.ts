/** Chooses the segments of bendy bones that become joints. */

import { defineStep } from "../../cache/step.js";
import type { Lazy } from "../../cache/step-inputs.js";
import type { RigNode } from "../../clip/rig.js";
import { segmentName } from "../../clip/skeleton.js";
import { mapInOrder } from "../../concurrency/in-order.js";
import { twinAxes } from "../../passes/mirror-motion.js";
import { skinMesh } from "../../passes/skin-mesh.js";
import {
  type BendyBone,
  type EndExtent,
  endExtents,
  evenEnds,
  spanErrors,
  withSegmentNodes,
  withSegmentWeights,
} from "../../skin/bendy-bones.js";
import { bindingOf } from "./bundle-base.js";
import type { StepTools } from "./clip-steps.js";
import type { BoundModel } from "./model-steps.js";
import { bendsOf, type SkinClip, type SkinClips } from "./skin-poses.js";

/** Shares of the tolerance. Where correctives are needed anyway, they finish the job in fewer bytes than joints. */
const ALONE_SHARE = 0.2;
const WITH_CORRECTIVES_SHARE = 4;

interface BendyRig {
  nodes: RigNode[];
  bones: BendyBone[];
}

const extentsStep = defineStep<{ model: Lazy<BoundModel>; bones: BendyBone[] }, EndExtent[]>({
  kind: "reach of bendy bones",
  labels: { model: "the model", bones: "the rig" },
  async make({ model, bones }) {
    const { nodes, meshes } = await model.load();
    const skinned = meshes.flatMap(({ mesh, skinning }) => (skinning ? mesh : []));
    return { meta: endExtents(skinned, nodes, bones) };
  },
});

const errorsStep = defineStep<BendyRig & { extents: EndExtent[]; clip: SkinClip }, number[][]>({
  kind: "bends",
  labels: { nodes: "the rig", bones: "the rig", extents: "the model", clip: "the clip" },
  make: async ({ nodes, bones, extents, clip }) => ({
    meta: spanErrors(await bendsOf(clip, nodes, bones), nodes, bones, extents),
  }),
});

interface SegmentRequest extends BendyRig {
  model: Lazy<BoundModel>;
  clips: SkinClips;
  /** Some clip is also played mirrored. */
  mirrors: boolean;
  toleranceMetres: number;
  pinnedJoints?: readonly string[];
}

/** For each bone, the ends that become joints. */
export async function chooseSegments(request: SegmentRequest, tools: StepTools): Promise<number[][]> {
  const { model, bones, toleranceMetres, pinnedJoints } = request;
  if (bones.length === 0) return [];
  if (pinnedJoints) return pinnedEnds(request, pinnedJoints);
  const endsWithin = await neededEnds(request, tools);
  const kept = endsWithin(toleranceMetres * ALONE_SHARE);
  const before = await bindingOf(tools.cache, model);
  const after = await bindingOf(tools.cache, model.map({ bones, kept }, bindSegments), "the segments alone");
  const areEnough = after.meshes.every(
    ({ hasHazards, doubts }, mesh) =>
      before.meshes[mesh].doubts.bendyBone === 0 || !(hasHazards || doubts.overLimit > 0),
  );
  return areEnough ? kept : endsWithin(toleranceMetres * WITH_CORRECTIVES_SHARE);
}

/** Returns a function that gives, for each bone, the fewest ends that keep its vertices within a distance. */
async function neededEnds({ model, nodes, bones, clips, mirrors }: SegmentRequest, { cache }: StepTools) {
  const { meta: extents } = await cache.run(extentsStep(undefined, { model: await model.byContent(), bones }));
  const steps = [...clips].map(([name, clip]) => errorsStep(name, { nodes, bones, extents, clip }));
  await cache.prefetch(steps);
  const errors = await mapInOrder(steps, 1, async (step) => (await cache.run(step)).meta);
  const twins = twinAxes(nodes);

  return (metres: number): number[][] => {
    const spans = bones.map(({ segments }, bone) => {
      let count = 0;
      while (count < segments && errors.some((clip) => clip[bone][count] > metres)) count++;
      return count;
    });
    return bones.map((bone, index) => {
      const twin = mirrors ? bones.findIndex(({ node }) => node === twins[bone.node].twin) : -1;
      const ends = evenEnds(bone, Math.min(bone.segments, Math.max(spans[index], spans[twin] ?? 0)));
      const hasVertices = (at: number): boolean =>
        extents
          .slice(bone.firstEnd + (ends[at - 1] ?? -1) + 1, bone.firstEnd + (ends[at + 1] ?? bone.segments + 1))
          .some(({ weight }) => weight > 0);
      return ends.filter((_, at) => hasVertices(at));
    });
  };
}

function pinnedEnds({ nodes, bones }: BendyRig, joints: readonly string[]): number[][] {
  return bones.map((bone) =>
    evenEnds(bone, bone.segments).filter((end) => joints.includes(segmentName(nodes[bone.node].name, end))),
  );
}

/** The model with a node for each kept end, and its weights on those nodes. */
export function bindSegments(model: BoundModel, { bones, kept }: { bones: BendyBone[]; kept: number[][] }): BoundModel {
  const nodes = withSegmentNodes(model.nodes, bones, kept);
  const meshes = model.meshes.map((bound) => {
    const mesh = bound.skinning ? withSegmentWeights(bound.mesh, nodes) : bound.mesh;
    return mesh === bound.mesh || !bound.skinning
      ? bound
      : { ...bound, mesh, skinning: skinMesh(mesh, bound.skinning.limit) };
  });
  return { ...model, nodes, meshes };
}

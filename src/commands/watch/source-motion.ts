/** Gives the preview a library's own skeleton, on the frames of a clip that the library lends. */

import { framePoses } from "../../clip/motion.js";
import type { Glb } from "../../format/glb.js";
import type { NoComparison, SourceMotion } from "../../format/preview-comparisons.js";
import { bytesOf } from "../../gltf/packers.js";
import { affine, POSITION, transformPoint } from "../../math/affine.js";
import { readAndPlan } from "../../pipeline/compile.js";
import { type BuiltCharacter, clipNamed } from "./inquiries.js";

const OTHER_SIDE = { left: "right", right: "left" } as const;

export async function sourceMotion(
  { request }: BuiltCharacter,
  name: string,
): Promise<Glb<SourceMotion> | NoComparison> {
  const { source, plan, parts } = await readAndPlan(request, { findings: [] });
  const clip = clipNamed(plan.clips, name, request.character.id);
  const { original, file } = clip.source;
  if (!original) return { reason: `${name} does not come from a library. It is in ${file.name}.` };

  // These are the frames that the build asked for, so the library's poses are in the cache.
  const { joints, places } = await original.skeletonOn(clip.sourceFrames, clip.origin);
  const moves = await parts.inPlaceMovesOf(parts.inputs.clips[plan.clips.indexOf(clip)]);
  const isMirrored = clip.mirrorings % 2 === 1;
  const middle = source.rig.nodes[0].rest[POSITION];
  const poses = framePoses(clip.times);
  const floats = new Float32Array(poses.length * joints.length * 3);
  for (const [frame, pose] of poses.entries()) {
    const move = moves?.[pose] ?? affine();
    for (const [joint, [x, y, z]] of places[pose].entries())
      floats.set(transformPoint(move, 0, isMirrored ? 2 * middle - x : x, y, z), (frame * joints.length + joint) * 3);
  }
  const json = {
    file: file.name,
    take: original.take,
    isMirrored,
    sourceFrames: poses.map((pose) => clip.sourceFrames[pose]),
    joints: joints.map(({ parent, side }) => ({ parent, side: side && isMirrored ? OTHER_SIDE[side] : side })),
  };
  return { json, binary: bytesOf(floats) };
}

import type { ExportedMesh } from "../../../blender/jobs.js";
import type { SkinHazard } from "../common/source.js";

const REMEDIES: [cause: RegExp, fix: string][] = [
  [
    /Preserve Volume|Envelopes|vertex group|second Armature/,
    "Use one plain Armature modifier, so that Blender shows what a game will.",
  ],
  [/^modifier/, "Move the modifier above the Armature modifier, or apply it."],
  [/^the animation of/, "Make that change with a shape key or a bone."],
  [/as an object/, "Animate a bone, and not the mesh object."],
  [/parented/, "Parent the mesh to the armature object."],
];

export function skinHazards({ hazards }: ExportedMesh): SkinHazard[] {
  return hazards.map((cause) => ({ cause, fix: REMEDIES.find(([pattern]) => pattern.test(cause))?.[1] ?? "" }));
}

import { type Diagnostic, warning } from "../../diagnostics/diagnostic.js";
import { list, millimetres, quoted } from "../../diagnostics/wording.js";
import { engineNameFindings, type NodeNames } from "../../gltf/engine-names.js";
import { shownFrameAt } from "../plan/clip-frames.js";
import type { BundleBase } from "./bundle-base.js";
import type { BundleOptions } from "./bundle-inputs.js";
import type { MeasuredClip } from "./bundle-parts.js";
import { retargetFindings } from "./retarget-findings.js";

/** The findings that come up while a bundle is made. */
export function bundleFindings(
  base: BundleBase,
  fromSource: readonly Diagnostic[],
  clips: readonly MeasuredClip[],
  options: BundleOptions,
): Diagnostic[] {
  const clipNames = clips.map(({ name, motion }) => ({ name, loops: motion.recipe.value.loop !== undefined }));
  return [
    ...modelFindings(base),
    ...fromSource,
    ...poseFindings(clips, options),
    ...rigFindings(base),
    ...retargetFindings(base.clips),
    ...additiveFindings(base),
    ...clippedFindings(base),
    ...engineNameFindings(nodeNames(options.id, base), clipNames),
  ];
}

function nodeNames(scene: string, { binding, rig, skeleton }: BundleBase): NodeNames {
  const { joints } = skeleton.value;
  const objects = joints.filter(({ node }) => rig.value.nodes[node].kind === "object");
  const bones = joints.filter((joint) => !objects.includes(joint));
  const holders = bones.filter((bone) => objects.some(({ parent }) => joints[parent] === bone));
  const skinned = binding.meshes.filter(({ isSkinned }) => isSkinned);
  const names = (nodes: readonly { name: string }[]): string[] => nodes.map(({ name }) => name);
  return { scene, bones: names(bones), holders: names(holders), objects: names(objects), skinned: names(skinned) };
}

function* modelFindings({ binding, clips }: BundleBase): Iterable<Diagnostic> {
  if (binding.meshes.length === 0) {
    yield warning(
      "no-mesh",
      "No mesh is attached to the armature, so the bundle has only the skeleton.",
      "Skin a mesh to it, or parent one to a bone. If the file holds only motion, list it under another character's sources.",
    );
  }
  if (clips.length === 0) {
    yield warning(
      "no-clips",
      "The character has no clips.",
      "Animate it, or export it with its animation. A .blend file keeps only the actions that are in use or have a Fake User.",
    );
  }
}

function* poseFindings(clips: readonly MeasuredClip[], settings: BundleOptions): Iterable<Diagnostic> {
  for (const { name, pacing, error } of clips) {
    const { metres, time, node } = error;
    if (metres <= settings.toleranceMetres) continue;
    const message = `${node} is ${millimetres(metres)} from where Blender has it, and the tolerance is ${millimetres(settings.toleranceMetres)}. glTF cannot hold this pose.`;
    const blenderFrame = shownFrameAt(time, pacing);
    yield warning("over-tolerance", message, poseFix(settings), {
      clip: name,
      bone: node,
      frame: Math.round(time) + 1,
      blenderFrame,
    });
  }
}

function poseFix({ export: { joints, skin } }: BundleOptions): string {
  if (joints) return "Take export.joints out, so that stretched bones get their _scale joints, then pin the new list.";
  if (skin === "exact") return "Look for a bone above it that is scaled to nothing, or raise toleranceMm.";
  return "It is usually sheared by uneven scale above it. Set export.skin: exact, which adds joints that hold the shear.";
}

function* additiveFindings({ clips }: BundleBase): Iterable<Diagnostic> {
  for (const { name, reference, analysis } of clips) {
    if (!reference || analysis.blinking.length === 0) continue;
    const message = `It shows and hides ${list(quoted(analysis.blinking))}, which an additive clip cannot do.`;
    yield warning("channel-lost", message, "Key the visibility in the clip that this one is added to.", { clip: name });
  }
}

function* clippedFindings({ clips }: BundleBase): Iterable<Diagnostic> {
  const affected = clips.filter(({ analysis }) => analysis.clippedMaterials.length > 0);
  for (const material of new Set(affected.flatMap(({ analysis }) => analysis.clippedMaterials))) {
    const names = affected
      .filter(({ analysis }) => analysis.clippedMaterials.includes(material))
      .map(({ name }) => name);
    const message = `A colour or a multiplier of material "${material}" goes above 1 in ${list(names)}. glTF stops it at 1.`;
    const fix = "Keep it between 0 and 1. For a flash, animate the emission, which may be as strong as you like.";
    yield warning("material-differs", message, fix, { clip: names.length === 1 ? names[0] : undefined });
  }
}

function* rigFindings({ clips }: BundleBase): Iterable<Diagnostic> {
  const unsettled = new Set(clips.flatMap(({ analysis }) => analysis.unsettled));
  if (unsettled.size > 0) {
    const message = `The rig has a dependency cycle: ${list(unsettled)} would not settle, however often Blender evaluated one frame.`;
    yield warning(
      "dependency-cycle",
      message,
      "Find the constraint or driver that depends on its own result. Blender's console lists the cycle.",
    );
  }
  const failed = clips.flatMap(({ analysis }) => analysis.failedDrivers).filter(({ isCosmetic }) => !isCosmetic);
  for (const label of new Set(failed.map(({ ownerName, path }) => `${ownerName}: ${path}`))) {
    yield warning(
      "driver-failed",
      `The driver on ${label} fails on some frames or on all, so its value cannot be relied on.`,
      "Mend it in the Drivers editor, or delete it.",
    );
  }
}

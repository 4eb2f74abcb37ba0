import type { CharacterSettings } from "../../config/character-settings.js";
import { type Diagnostic, note, warning } from "../../diagnostics/diagnostic.js";
import { list, millimetres, quoted } from "../../diagnostics/wording.js";
import { engineNameFindings, type NodeNames } from "../../gltf/engine-names.js";
import { shownFrameAt } from "../plan/clip-frames.js";
import { failedDrivers } from "../sources/blend/failed-drivers.js";
import type { BundleFrame, ReducedClip } from "./bundler.js";

const UNREPEATABLE = {
  bevel: [
    "this Blender's Bevel gives UVs that differ in their last digit from run to run",
    "If builds must match byte for byte, apply the modifier, or share one cache between them.",
  ],
  noise: [
    "Blender draws a texture of the type Noise at random each time",
    "Use a texture of the type Clouds, or apply the modifier.",
  ],
};

/** What came to light while a bundle was made. */
export function bundleFindings(
  id: string,
  frame: BundleFrame,
  clips: readonly ReducedClip[],
  settings: CharacterSettings,
): Diagnostic[] {
  const clipNames = clips.map(({ steps: { clip } }) => ({ name: clip.name, loops: clip.loop !== undefined }));
  return [
    ...modelFindings(frame),
    ...poseFindings(clips, settings),
    ...rigFindings(frame),
    ...engineNameFindings(nodeNames(id, frame), clipNames),
  ];
}

function nodeNames(scene: string, { model, binding, rig, skeleton }: BundleFrame): NodeNames {
  const { joints } = skeleton.value;
  const objects = joints.filter(({ node }) => rig.value.nodes[node].kind === "object");
  const bones = joints.filter((joint) => !objects.includes(joint));
  const holders = bones.filter((bone) => objects.some(({ parent }) => joints[parent] === bone));
  const skinned = binding.meshes.filter((_, index) => model.meshes[index].node >= joints.length);
  const names = (nodes: readonly { name: string }[]): string[] => nodes.map(({ name }) => name);
  return { scene, bones: names(bones), holders: names(holders), objects: names(objects), skinned: names(skinned) };
}

function* modelFindings({ binding, clips }: BundleFrame): Iterable<Diagnostic> {
  if (binding.meshes.length === 0) {
    yield warning(
      "no-mesh",
      "No mesh is attached to the armature, so the bundle has only the skeleton.",
      "Give a mesh an Armature modifier, or parent it to a bone.",
    );
  }
  if (clips.length === 0) {
    yield warning(
      "no-clips",
      "The character has no clips.",
      "Animate it. Blender drops an action on saving unless it is in use or has a Fake User.",
    );
  }
  for (const { name, lostMorphs } of binding.meshes.filter((mesh) => mesh.lostMorphs.length > 0)) {
    const message = `"${name}" lost the shape keys ${list(quoted(lostMorphs))}: they are absolute, or a modifier gives them another number of vertices.`;
    yield warning(
      "morph-lost",
      message,
      "Make them relative and apply that modifier, or set export.modifiers: false to keep the shape keys instead.",
    );
  }
  for (const { name, unrepeatable } of binding.meshes) {
    for (const { modifier, cause } of unrepeatable) {
      const [why, fix] = UNREPEATABLE[cause];
      yield note("not-repeatable", `Modifier "${modifier}" on "${name}" makes two clean builds differ: ${why}.`, fix);
    }
  }
}

function* poseFindings(clips: readonly ReducedClip[], settings: CharacterSettings): Iterable<Diagnostic> {
  for (const { steps, reduced } of clips) {
    const { metres, time, node } = reduced.value.error;
    if (metres <= settings.toleranceMetres) continue;
    const message = `${node} is ${millimetres(metres)} from where Blender has it, and the tolerance is ${millimetres(settings.toleranceMetres)}. glTF cannot hold this pose.`;
    const fix = settings.export.joints
      ? "Take export.joints out, so that stretched bones get their _scale joints, then pin the new list."
      : "It is usually sheared by uneven scale above it: set its Inherit Scale to None or Aligned, or raise toleranceMm.";
    const blenderFrame = shownFrameAt(time, steps.clip.pacing);
    yield warning("over-tolerance", message, fix, {
      clip: steps.clip.name,
      bone: node,
      frame: Math.round(time) + 1,
      blenderFrame,
    });
  }
}

function* rigFindings({ clips }: BundleFrame): Iterable<Diagnostic> {
  const unsettled = new Set(clips.flatMap(({ analysis }) => analysis.unsettled));
  if (unsettled.size > 0) {
    const message = `The rig has a dependency cycle: ${list(unsettled)} would not settle, however often Blender evaluated one frame.`;
    yield warning(
      "dependency-cycle",
      message,
      "Find the constraint or driver that depends on its own result. Blender's console lists the cycle.",
    );
  }
  const failed = new Set(
    failedDrivers(clips.flatMap(({ analysis }) => analysis.failedDrivers)).map(({ label }) => label),
  );
  for (const label of failed) {
    yield warning(
      "driver-failed",
      `The driver on ${label} fails, so Blender leaves its value as it was.`,
      "Mend it in the Drivers editor, or delete it.",
    );
  }
}

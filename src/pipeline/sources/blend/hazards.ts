/** Decides whether and why a game's plain skinning may not match what Blender shows, and says so in Blender's words. */

import type { InspectedObject, SkinFact } from "../../../blender/jobs.js";
import type { ExportSettings } from "../../../config/export-settings.js";
import type { Reshaping } from "../common/source.js";
import type { BlendSources } from "./open-sources.js";

type Settings = Pick<ExportSettings, "morphs" | "simulate">;

export const BAKED_SIMULATIONS = ["CLOTH", "SOFT_BODY"];

/** These modifiers give the same skin whether they run before the armature or after it. */
const HARMLESS_ANYWHERE = [
  "EDGE_SPLIT",
  "TRIANGULATE",
  "WEIGHTED_NORMAL",
  "NORMAL_EDIT",
  "UV_WARP",
  "UV_PROJECT",
  "MASK",
];
/** What these make of a blend of shape keys is the blend of what they make of each. */
const LINEAR = ["MIRROR", "SUBSURF"];
/** These read nothing but their own mesh, unless they are given another object or a texture. */
const SELF_CONTAINED = [
  ...LINEAR,
  ...["ARRAY", "BEVEL", "DECIMATE", "MULTIRES", "REMESH", "SCREW", "SKIN", "SMOOTH", "SOLIDIFY", "WELD", "WIREFRAME"],
];
const OBJECT_FACTS: SkinFact["kind"][] = ["parented-to-bone", "moves-as-object", "not-parented-to-armature"];

/**
 * By each object's name. A mesh with no hazard is not measured, so everything counts unless it is known to be harmless.
 * An animation file counts too, since it may key a modifier, or have its own copy of the rig.
 */
export function hazardsByObject({ model, all }: BlendSources, settings: Settings): Record<string, string[]> {
  const straight = new Set(model.inspection.bones.flatMap(({ name, segments }) => (segments > 1 ? [] : name)));
  const hazardsIn = ({ inspection }: BlendSources["model"], name: string): string[] => {
    const object = inspection.objects.find((each) => each.name === name);
    const bendsMore = inspection.bones.some((bone) => bone.deforms && bone.segments > 1 && straight.has(bone.name));
    if (!object) return [];
    return [
      ...skinHazards(object, settings.morphs),
      ...(isSimulated(object, settings) ? ["its simulation"] : []),
      ...(bendsMore && object.skinned ? ["bendy bones in an animation file"] : []),
    ];
  };
  return Object.fromEntries(
    model.inspection.objects.map(({ name }) => [name, [...new Set(all.flatMap((source) => hazardsIn(source, name)))]]),
  );
}

export function reshapingByObject({ all }: BlendSources, settings: Settings): Record<string, Reshaping> {
  const objects = all.flatMap(({ inspection }) => inspection.objects);
  const changesItself = ({ skinFacts }: InspectedObject): boolean =>
    settings.morphs && skinFacts.some(({ kind }) => kind === "animated-data" || kind === "animated-shape-keys");
  return Object.fromEntries([
    ...objects.filter(changesItself).map(({ name }) => [name, "data"]),
    ...objects.filter((object) => isSimulated(object, settings)).map(({ name }) => [name, "simulation"]),
  ]);
}

export function isSimulated({ simulations }: InspectedObject, { simulate }: Pick<Settings, "simulate">): boolean {
  return simulate && simulations.some(({ type }) => BAKED_SIMULATIONS.includes(type));
}

/** Each completes the sentence "The likely cause is …". */
export function skinHazards(
  { skinFacts, morphs }: Pick<InspectedObject, "skinFacts" | "morphs">,
  withMorphs: boolean,
): string[] {
  // The facts about the object overlap, so only the first of them is named.
  const firstObjectFact = skinFacts.find(({ kind }) => OBJECT_FACTS.includes(kind));
  return skinFacts
    .filter((fact) => fact === firstObjectFact || !OBJECT_FACTS.includes(fact.kind))
    .filter(({ kind }) => withMorphs || kind !== "animated-shape-keys")
    .flatMap((fact) => hazardOf(fact, withMorphs && morphs.length > 0) ?? []);
}

function hazardOf(fact: SkinFact, hasMorphs: boolean): string | undefined {
  switch (fact.kind) {
    case "preserve-volume":
      return "Preserve Volume";
    case "bone-envelopes":
      return "Bone Envelopes";
    case "armature-vertex-group":
      return `the vertex group on modifier "${fact.modifier}"`;
    case "second-armature":
      return "a second Armature modifier";
    case "unusual-armature":
      return "the way that the armature deforms it";
    case "modifier-before-armature":
    case "modifier-after-armature":
      return modifierHazard(fact, hasMorphs);
    case "parented-to-bone":
      return "being parented to a bone as well as skinned";
    case "moves-as-object":
      return "moving as an object";
    case "not-parented-to-armature":
      return "not being parented to the armature";
    case "animated-shape-keys":
      return "an animated setting of its shape keys";
    case "instances":
      return "the instances or the hair that it shows";
    case "animated-data":
      return "the animation of its object data";
  }
}

function modifierHazard(fact: Extract<SkinFact, { isAnimated: boolean }>, hasMorphs: boolean): string | undefined {
  const { kind, modifier, type, isAnimated, readsOthers } = fact;
  if (isAnimated) return `the animation of modifier "${modifier}"`;
  if (HARMLESS_ANYWHERE.includes(type)) return undefined;
  const isFixed =
    kind === "modifier-before-armature" && !readsOthers && (hasMorphs ? LINEAR : SELF_CONTAINED).includes(type);
  return isFixed ? undefined : `modifier "${modifier}"`;
}

/** Decides why a game's plain skinning may not match what Blender shows, and says so in Blender's words. */

import type { MeshResult, SkinFact } from "../../../blender/jobs.js";
import type { SkinHazard } from "../common/source.js";

/** These modifiers give the same skin whether they run before the armature or after it. */
const HARMLESS_AFTER_ARMATURE = ["EDGE_SPLIT", "TRIANGULATE", "WEIGHTED_NORMAL", "NORMAL_EDIT", "UV_WARP", "MASK"];
/** These modifiers follow another object or the time, so they can change the mesh wherever they are in the stack. */
const HARMFUL_ANYWHERE = [
  "ARMATURE",
  "LATTICE",
  "MESH_DEFORM",
  "SURFACE_DEFORM",
  "HOOK",
  "CURVE",
  "SHRINKWRAP",
  "WAVE",
];
const OBJECT_FACTS: SkinFact["kind"][] = ["parented-to-bone", "moves-as-object", "not-parented-to-armature"];

const USE_PLAIN_ARMATURE = "Use one plain Armature modifier, so that Blender shows what a game will.";
const PARENT_TO_ARMATURE = "Parent the mesh to the armature object.";

export function skinHazards({ skinFacts }: MeshResult): SkinHazard[] {
  // The facts about the object overlap, so only the first of them is named.
  const firstObjectFact = skinFacts.find(({ kind }) => OBJECT_FACTS.includes(kind));
  return skinFacts
    .filter((fact) => fact === firstObjectFact || !OBJECT_FACTS.includes(fact.kind))
    .flatMap((fact) => hazardOf(fact) ?? []);
}

function hazardOf(fact: SkinFact): SkinHazard | undefined {
  switch (fact.kind) {
    case "preserve-volume":
      return { cause: "Preserve Volume", fix: USE_PLAIN_ARMATURE };
    case "bone-envelopes":
      return { cause: "Bone Envelopes", fix: USE_PLAIN_ARMATURE };
    case "armature-vertex-group":
      return { cause: `the vertex group on modifier "${fact.modifier}"`, fix: USE_PLAIN_ARMATURE };
    case "second-armature":
      return { cause: "a second Armature modifier", fix: USE_PLAIN_ARMATURE };
    case "modifier-before-armature":
    case "modifier-after-armature":
      return modifierHazard(fact);
    case "parented-to-bone":
      return { cause: "being parented to a bone as well as skinned", fix: PARENT_TO_ARMATURE };
    case "moves-as-object":
      return { cause: "moving as an object", fix: "Animate a bone, and not the mesh object." };
    case "not-parented-to-armature":
      // The mesh is left behind only if the armature object moves, and keys on that object always give saved values.
      return fact.hasSavedValues ? { cause: "not being parented to the armature", fix: PARENT_TO_ARMATURE } : undefined;
  }
}

function modifierHazard(fact: Extract<SkinFact, { isAnimated: boolean }>): SkinHazard | undefined {
  const { kind, modifier, type, isAnimated } = fact;
  const changesPosedMesh = kind === "modifier-after-armature" && !HARMLESS_AFTER_ARMATURE.includes(type);
  if (changesPosedMesh || HARMFUL_ANYWHERE.includes(type))
    return { cause: `modifier "${modifier}"`, fix: "Move the modifier above the Armature modifier, or apply it." };
  if (isAnimated)
    return { cause: `the animation of modifier "${modifier}"`, fix: "Make that change with a shape key or a bone." };
  return undefined;
}

/** A prop has no armature. It is given one with no bones, from which its objects hang, so later steps see a character. */

import type { Survey, SurveyedArmature, SurveyedObject } from "../../../blender/jobs.js";
import { groupBy } from "../../../math/group-by.js";
import { isBoxEmpty, isDrawn, STAND_IN_ID } from "./objects.js";

/** What artists call the surface that a model is shown on. */
const SCENERY_NAME = /^(floor|ground|backdrop|background)([ _.-]?plane)?([ _.-]?\d+)?$/i;

/** `top` names the object whose hierarchy is the prop. Without it, the prop is the whole scene, apart from its staging. */
export function withStandIn(survey: Survey, top?: string): Survey {
  const hierarchies = hierarchiesOf(survey);
  const named = survey.objects.filter(({ name, inScene }) => name === top && inScene);
  const tops = new Set(
    named.length > 0 ? named : hierarchies.filter(belongsToProp(hierarchies)).map(([first]) => first),
  );
  const armature: SurveyedArmature = {
    id: STAND_IN_ID,
    name: rootName(survey),
    inScene: true,
    parent: null,
    parentBone: null,
    follows: [],
    bones: [],
  };
  // An object that has a parent outside the prop keeps it, so that it is known to move with it.
  const hung = (object: SurveyedObject): SurveyedObject =>
    object.parent === null
      ? { ...object, parent: STAND_IN_ID }
      : { ...object, follows: [...object.follows, { object: STAND_IN_ID, bone: null }] };
  const objects = survey.objects.map((object) => (tops.has(object) ? hung(object) : object));
  return { ...survey, armatures: [armature], objects };
}

/** The scene's objects, grouped under each that has no parent among them. That object is the first of its group. */
function hierarchiesOf({ objects }: Survey): SurveyedObject[][] {
  const shown = new Map(objects.filter(({ inViewLayer }) => inViewLayer).map((object) => [object.id, object]));
  const topOf = (object: SurveyedObject): SurveyedObject => {
    const parent = shown.get(object.parent ?? "");
    return parent ? topOf(parent) : object;
  };
  return [...groupBy([...shown.values()], topOf)].map(([top, all]) => [top, ...all.filter((each) => each !== top)]);
}

/** A hierarchy that draws nothing is a camera's or a light's rig, or a control, unless it is only empties that stand still. */
function belongsToProp(all: readonly SurveyedObject[][]): (hierarchy: readonly SurveyedObject[]) => boolean {
  const hasOtherMeshes = all.some((hierarchy) => hierarchy.some(isDrawn) && !isScenery(hierarchy));
  return (hierarchy) =>
    hierarchy.some((object) => isDrawn(object) || isBoxEmpty(object))
      ? !(hasOtherMeshes && isScenery(hierarchy))
      : hierarchy.every(({ type, isAnimated }) => type === "EMPTY" && !isAnimated);
}

function isScenery([top, ...below]: readonly SurveyedObject[]): boolean {
  return below.length === 0 && !top.isAnimated && SCENERY_NAME.test(top.name);
}

/** Unreal takes two names that differ only in case for one. */
function rootName({ objects }: Survey): string {
  const taken = new Set(objects.map(({ name }) => name.toLowerCase()));
  let name = "Root";
  while (taken.has(name.toLowerCase())) name += "_";
  return name;
}

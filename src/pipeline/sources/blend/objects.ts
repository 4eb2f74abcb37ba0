/** Picks the objects of a file that go with the character's armature. */

import type { Survey, SurveyedArmature, SurveyedObject } from "../../../blender/jobs.js";
import type { CharacterSettings } from "../../../config/character-settings.js";
import { matchesAny } from "../../../spec/wildcards.js";
import { BOX_NAME } from "../common/box-names.js";
import { narrowed } from "../common/narrowed.js";
import { isInCostume } from "../common/wardrobe-rules.js";

/** The types of object that show in a render but give no mesh, as messages name them. */
export const NOT_MESHES: Record<string, string> = {
  CAMERA: "a camera",
  LIGHT: "a light",
  LIGHT_PROBE: "a light probe",
  SPEAKER: "a speaker",
  META: "a metaball",
  POINTCLOUD: "a point cloud",
  VOLUME: "a volume",
  GPENCIL: "a Grease Pencil drawing",
  GREASEPENCIL: "a Grease Pencil drawing",
};

export const UNDRAWN = ["CAMERA", "LIGHT", "LIGHT_PROBE", "SPEAKER"];

/** The id of the armature that stands in for a prop's. No object's name can hold this character. */
export const STAND_IN_ID = "\0";

export function isStandIn({ id }: SurveyedArmature): boolean {
  return id === STAND_IN_ID;
}

/** Whether Blender draws the object, even if it gives no mesh. */
export function isDrawn({ type, isEmpty }: SurveyedObject): boolean {
  return !isEmpty || (type in NOT_MESHES && !UNDRAWN.includes(type));
}

export function isBoxEmpty({ type, isEmpty, name }: SurveyedObject): boolean {
  return type === "EMPTY" && isEmpty && BOX_NAME.test(name);
}

/** Every object that is skinned to the armature, is parented or constrained to it, or has shape keys that follow it. */
export function attachedTo({ objects }: Survey, armature: SurveyedArmature): SurveyedObject[] {
  const present = objects.filter((object) => object.inScene || !armature.inScene);
  const attached = new Set([armature.id]);
  const joins = ({ parent, skinnedTo, follows, shapedBy, isEmpty }: SurveyedObject): boolean => {
    if (skinnedTo.length > 0) return skinnedTo.includes(armature.id);
    if (attached.has(parent ?? "") || follows.some(({ object }) => attached.has(object))) return true;
    return !isEmpty && shapedBy.includes(armature.id);
  };
  for (let before = 0; before < attached.size; ) {
    before = attached.size;
    for (const object of present) if (joins(object)) attached.add(object.id);
  }
  return present.filter(({ id }) => attached.has(id));
}

/** The meshes that a cage, a surface or a hook of the character deforms. */
export function cagedBy(survey: Survey, armature: SurveyedArmature): SurveyedObject[] {
  const movers = new Set([armature, ...attachedTo(survey, armature)].map(({ id }) => id));
  return survey.objects.filter(
    (object) => object.rendered && object.skinnedTo.length === 0 && object.deformedBy.some((id) => movers.has(id)),
  );
}

/** Meshes that render, and the empties that are sockets or boxes, or that hold a mesh. */
export function chooseObjects(
  survey: Survey,
  armature: SurveyedArmature,
  settings: Pick<CharacterSettings, "export" | "costumes">,
): SurveyedObject[] {
  const { include, exclude } = settings.export.objects;
  const attached = attachedTo(survey, armature);
  const byId = new Map(attached.map((object) => [object.id, object]));
  const lineOf = (object: SurveyedObject | undefined): SurveyedObject[] =>
    object ? [object, ...lineOf(byId.get(object.parent ?? ""))] : [];
  const isMesh = ({ isEmpty, isInstanced }: SurveyedObject): boolean => !isEmpty && !isInstanced;
  const meshes = [
    ...narrowed(attached.filter(isMesh), ({ rendered }) => rendered),
    ...survey.objects.filter((object) => isMesh(object) && isInCostume(settings, object)),
  ];
  const holders = meshes
    .filter(({ skinnedTo }) => skinnedTo.length === 0)
    .flatMap(lineOf)
    .filter(({ isEmpty }) => isEmpty);
  const sockets = attached.filter(
    (object) =>
      object.isEmpty &&
      !(object.type in NOT_MESHES) &&
      object.skinnedTo.length === 0 &&
      (isBoxEmpty(object) ||
        lineOf(object).some(({ parentBone }) => parentBone) ||
        (isStandIn(armature) && object.type === "EMPTY")),
  );
  const caged = settings.export.skin === "exact" ? cagedBy(survey, armature) : [];
  const chosen = new Set([...meshes, ...holders, ...sockets, ...caged]);
  return survey.objects.filter(
    (object) => (chosen.has(object) || matchesAny(object.name, include)) && !matchesAny(object.name, exclude),
  );
}

import type { InspectedObject } from "../../../blender/jobs.js";
import type { ObjectFacts, RigFacts } from "../common/rig-facts.js";
import type { BlendSource, BlendSources } from "./open-sources.js";

export function rigFactsOf({ model, all }: BlendSources): RigFacts {
  const { inspection, armature, file } = model;
  const rigid = inspection.objects.filter(({ skinned }) => !skinned);
  const moving = new Set(
    all.flatMap((source) => source.inspection.objects.filter(({ moves }) => moves).map(({ name }) => name)),
  );
  // Cameras and lights point along their own −Z in glTF, as they do in Blender.
  const aimed = model.objects.filter(({ type }) => type === "CAMERA" || type === "LIGHT").map(({ id }) => id);
  const targets = model.objects.flatMap(({ parent, parentBone, follows }) => [
    { object: parent, bone: parentBone },
    ...follows,
  ]);
  return {
    file: file.name,
    metresPerUnit: file.survey.metresPerUnit,
    armature: { name: armature.name, world: inspection.world, keepsAxes: false },
    bones: inspection.bones,
    objects: inspection.objects.map((object) => ({
      ...object,
      keepsAxes: aimed.includes(object.id),
      moves: moving.has(object.name),
      mount: mountOf(object.id, model, rigid),
    })),
    holders: targets.flatMap(({ object, bone }) => (object === armature.id && bone !== null ? bone : [])),
  };
}

function mountOf(id: string, model: BlendSource, rigid: readonly InspectedObject[]): ObjectFacts["mount"] {
  const { parent, parentBone, follows = [] } = model.file.survey.objects.find((other) => other.id === id) ?? {};
  const followed = follows.find((target) => target.object === model.armature.id && target.bone)?.bone;
  if (parent === model.armature.id && parentBone) return { anchor: { kind: "bone", name: parentBone }, direct: true };
  if (parent && rigid.some((other) => other.id === parent))
    return { anchor: { kind: "object", id: parent }, direct: true };
  if (followed) return { anchor: { kind: "bone", name: followed }, direct: false };
  if (parent && parent !== model.armature.id) return { ...mountOf(parent, model, rigid), direct: false };
  return { anchor: { kind: "armature" }, direct: parent === model.armature.id };
}

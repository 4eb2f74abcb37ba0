/** Makes a character's armatures look like one, so that a face's or a weapon's bones are part of its skeleton. */

import type { JoinedArmature, Survey, SurveyedArmature, SurveyedObject } from "../../../blender/jobs.js";
import { freeName } from "../../../passes/make-skeleton.js";
import { attachedTo } from "./objects.js";

export interface OneArmature {
  /** It has the joined armatures' bones, and their objects belong to it. */
  armature: SurveyedArmature;
  survey: Survey;
  joined: JoinedArmature[];
}

export function skinOneMesh({ objects }: Survey, a: SurveyedArmature, b: SurveyedArmature): boolean {
  return a !== b && objects.some(({ skinnedTo }) => skinnedTo.includes(a.id) && skinnedTo.includes(b.id));
}

/** An armature with much the same bones is another character, such as the victim of a throw. */
export function belongsTo(survey: Survey, other: SurveyedArmature, armature: SurveyedArmature): boolean {
  const own = new Set(armature.bones);
  const shared = other.bones.filter((bone) => own.has(bone)).length;
  if (other.inScene !== armature.inScene || shared * 2 > Math.max(own.size, other.bones.length)) return false;
  const attached = new Set([armature, ...attachedTo(survey, armature)].map(({ id }) => id));
  const hangs = [other.parent ?? "", ...other.follows.map(({ object }) => object)].some((id) => attached.has(id));
  const shows = attachedTo(survey, other).some(({ isEmpty, rendered }) => !isEmpty && rendered);
  return skinOneMesh(survey, other, armature) || (hangs && shows);
}

/** `isJoined` is asked again after each that joins, since one armature may hang from another that has just joined. */
export function joinArmatures(
  survey: Survey,
  armature: SurveyedArmature,
  isJoined: (other: SurveyedArmature, soFar: OneArmature) => boolean,
): OneArmature {
  let one: OneArmature = { survey, armature, joined: [] };
  for (;;) {
    const other = one.survey.armatures.find((each) => each.id !== armature.id && isJoined(each, one));
    if (!other) return one;
    one = join(one, other);
  }
}

function join({ survey, armature, joined }: OneArmature, other: SurveyedArmature): OneArmature {
  const taken = new Set([armature.name, ...armature.bones]);
  const take = (name: string): string => {
    const free = freeName(taken.has(name) ? `${other.name}_${name}` : name, taken);
    taken.add(free);
    return free;
  };
  const bones = new Map(other.bones.map((bone) => [bone, take(bone)]));
  const names = [freeName(other.name, taken), ...bones.values()];
  const boneFor = (bone: string | null): string => bones.get(bone ?? "") ?? names[0];
  const idFor = (id: string): string => (id === other.id ? armature.id : id);

  const rehung = <Item extends SurveyedArmature | SurveyedObject>(item: Item): Item => ({
    ...item,
    ...(item.parent === other.id && { parent: armature.id, parentBone: boneFor(item.parentBone) }),
    follows: item.follows.map((target) =>
      target.object === other.id ? { object: armature.id, bone: boneFor(target.bone) } : target,
    ),
  });
  const whole = { ...armature, bones: [...armature.bones, ...names] };
  const objects = survey.objects.map((object) => ({
    ...rehung(object),
    // A skinned mesh needs no bone to hang from.
    ...(object.skinnedTo.length > 0 && { parentBone: object.parentBone }),
    skinnedTo: object.skinnedTo.map(idFor),
    deformedBy: object.deformedBy.map(idFor),
    shapedBy: object.shapedBy.map(idFor),
  }));
  const armatures = survey.armatures.flatMap((each) =>
    each === other ? [] : each === armature ? whole : rehung(each),
  );
  return {
    armature: whole,
    survey: { ...survey, armatures, objects },
    joined: [...joined, { id: other.id, parent: boneAbove(other, survey, armature.id), names }],
  };
}

function boneAbove(item: SurveyedArmature | SurveyedObject, survey: Survey, rig: string): string | null {
  if (item.parent === rig && item.parentBone) return item.parentBone;
  const parent = survey.objects.find(({ id }) => id === item.parent);
  const followed = item.follows.find(({ object, bone }) => object === rig && bone)?.bone;
  return followed ?? (parent ? boneAbove(parent, survey, rig) : null);
}

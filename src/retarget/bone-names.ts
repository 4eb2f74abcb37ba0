/** What a bone's name says of it, in the conventions of Mixamo, Unreal, Rigify, Unity, VRM, Daz, 3ds Max, CMU and SMPL. */

import { parseBoneName } from "../clip/body-parts.js";

export const SIDES = ["left", "right"] as const;
export type Side = (typeof SIDES)[number];

export interface BoneName {
  side?: Side;
  /** The name in lower case, without its namespace, prefix, side, numbers and separators. */
  word: string;
  /** The bone steers, marks or corrects, and is no joint of the body. */
  isHelper: boolean;
}

const HELPER =
  /\b(ik|fk|pole|target|ctrl|control|mch|twist|roll|end|nub|tip|top|site|socket|weapon|prop|segment|scale|shear|corrective|helper|share|tweak|heel)\b|slot/;

export function readBoneName(name: string): BoneName {
  const { side, base } = parseBoneName(name);
  // "Lefthand" has no mark between its words.
  const glued = side ? undefined : SIDES.find((each) => base.startsWith(each));
  const word = base.slice(glued?.length ?? 0).replace(/\b(bend|stretch)\b|[\d ]/g, "");
  return { side: side ?? glued, word, isHelper: HELPER.test(base) };
}

/** Exporters add namespaces, and three.js drops some marks, so `mixamorig:Hips` and `Hips` are the same bone. */
export function plainName(name: string): string {
  return name.replace(/^.*[:|]|^mixamorig\d*_?/i, "").replace(/[\s._[\]/-]/g, "");
}

/** For each joint of a limb, from the top, the words that name it. An earlier pattern wins. */
export const LIMB_WORDS = {
  arms: [
    [/^(up(per)?arm|armupper|shldr|humerus|biceps?)$/, /^arm$/, /^shoulder$/],
    [/^(forearm|low(er)?arm|armlower)$/, /^elbow$/],
    [/^(wrist|hand)$/, /^(palm|paw|glove)$/],
  ],
  legs: [
    [/^(up(per)?leg|legupper|thigh|femur)$/, /^leg$/, /^hip$/],
    [/^(shin|calf|low(er)?leg|leglower|crus)$/, /^knee$/, /^leg$/],
    [/^ankle$/, /^foot$/],
  ],
};

export type LimbKind = keyof typeof LIMB_WORDS;

export const HIPS = /^(hips?|pelvis)$/;
export const SPINE = /spine|chest|abdomen|torso|waist|back$/;
export const NECK = /^neck/;
export const HEAD = /^head$/;
export const SHOULDER = /shoulder|clavicle|collar/;
export const HAND = /^hand$/;
export const TOE = /^(toes?|toebase|ball)$/;

/** From the thumb outward. A later pattern wins, since one public rig has a "RingPinky". */
export const FINGER_WORDS = [/thumb/, /index|pointer/, /mid/, /ring/, /pinky|little/];

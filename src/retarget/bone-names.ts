/** What a bone's name says of it, in the conventions of Mixamo, Unreal, Rigify, Unity, VRM, Daz, 3ds Max, MMD, CMU and SMPL. */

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

/** CMU's first skeleton joins these to the letter of their side, as in "lfemur". */
const AFTER_INITIAL = /^(clavicle|humerus|radius|wrist|hand|fingers|thumb|hipjoint|femur|tibia|foot|toes)$/;

/** MMD's names. A word comes before any that it contains. */
const JAPANESE = Object.entries({
  左: "left",
  右: "right",
  下半身: "hips",
  上半身: "spine",
  手首: "wrist",
  足首: "ankle",
  足先EX: "toe",
  つま先: "toe",
  首: "neck",
  頭: "head",
  肩: "shoulder",
  腕: "arm",
  ひじ: "elbow",
  足: "thigh",
  ひざ: "knee",
  捩: "twist",
  先: "tip",
  親指: "thumb",
  人指: "index",
  人差指: "index",
  中指: "middle",
  薬指: "ring",
  小指: "little",
  髪: "hair",
  スカート: "skirt",
});

/** A prefix is the rig's own if the hips and this many bones in all have it. */
const LEAST_PREFIXED = 12;

/** Reads all of a rig's names, since only that shows a prefix such as `Character1_`. */
export function readBoneNames(names: readonly string[]): BoneName[] {
  const read = names.map(readBoneName);
  const prefix = read
    .map(({ word }) => /^(.+)(hips?|pelvis)$/.exec(word)?.[1])
    .find((start) => start && read.filter(({ word }) => word.startsWith(start)).length >= LEAST_PREFIXED);
  return read.map((own) =>
    prefix && own.word.startsWith(prefix) ? { ...own, word: own.word.slice(prefix.length) } : own,
  );
}

function inEnglish(name: string): string {
  if (!/[\u3040-\u9fff]/.test(name)) return name;
  // A last D marks the copy of a leg that holds the skin.
  const plain = name.normalize("NFKC").replace(/D(?=$|[._])/, "");
  return JAPANESE.reduce((text, [word, english]) => text.replace(word, ` ${english} `), plain);
}

function readBoneName(name: string): BoneName {
  const { side, base } = parseBoneName(inEnglish(name));
  // "Lefthand" has no mark between its words.
  const glued = side ? undefined : SIDES.find((each) => base.startsWith(each));
  const initial = side ? undefined : SIDES.find((each) => base[0] === each[0] && AFTER_INITIAL.test(base.slice(1)));
  const word = base.slice(glued?.length ?? (initial ? 1 : 0)).replace(/\b(bend|stretch)\b|[\d ]/g, "");
  return { side: side ?? glued ?? initial, word, isHelper: HELPER.test(base) };
}

/** Exporters add namespaces, and three.js drops some marks, so `mixamorig:Hips` and `Hips` are the same bone. */
export function plainName(name: string): string {
  return name.replace(/^.*[:|]|^mixamorig\d*_?/i, "").replace(/[\s._[\]/-]/g, "");
}

/** For each joint of a limb, from the top, the words that name it. An earlier pattern wins. */
export const LIMB_WORDS = {
  arms: [
    [/^(up(per)?arm|armupper|shldr|humerus|biceps?)$/, /^arm$/, /^shoulder$/],
    [/^(forearm|low(er)?arm|armlower|radius)$/, /^elbow$/],
    [/^(wrist|hand)$/, /^(palm|paw|glove)$/],
  ],
  legs: [
    [/^(up(per)?leg|legupper|thigh|femur)$/, /^leg$/, /^hip$/],
    [/^(shin|calf|low(er)?leg|leglower|crus|tibia)$/, /^knee$/, /^leg$/],
    [/^ankle$/, /^foot$/],
  ],
};

export type LimbKind = keyof typeof LIMB_WORDS;

export const HIPS = /^(hips?|pelvis)$/;
export const SPINE = /spine|chest|abdomen|torso|waist|back$/;
export const NECK = /^neck/;
export const HEAD = /^head$/;
export const SHOULDER = /shoulder|clavicle|collar/;
export const TWIST = /twist|roll/;
export const HAND = /^hand$/;
export const TOE = /^(toes?|toebase|ball)$/;
/** These hang in pairs, and may be longer than the limbs. */
export const DANGLING = /hair|skirt|cape|cloak|coat|ribbon|tail|braid/;

/** From the thumb outward. A later pattern wins, since one public rig has a "RingPinky". */
export const FINGER_WORDS = [/thumb/, /index|pointer/, /mid/, /ring/, /pinky|little/];

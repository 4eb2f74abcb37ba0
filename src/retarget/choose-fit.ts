/** Maps a source's skeleton onto a character's, and chooses how motion is carried across. */

import type { Body } from "../clip/body-parts.js";
import type { RigNode } from "../clip/rig.js";
import { TWIST } from "./bone-names.js";
import { type Bone, bonesOf, isWithin } from "./bones.js";
import type { Fit } from "./fit.js";
import {
  builtAlike,
  coversMost,
  fewerBones,
  fitCopy,
  linksOf,
  type Pairs,
  pairByName,
  pairByRest,
  restAlike,
  type Skeletons,
} from "./fit-copy.js";
import { fitCreature } from "./fit-creature.js";
import { fitHumanoid } from "./fit-humanoid.js";
import { type Hints, type Humanoid, noHints, recognise } from "./humanoid.js";
import { humanoidLinks, type Links } from "./links.js";

export interface FitRequest extends Skeletons {
  /** What settings say: for some of the character's bones, the source's bone, or null for none. */
  given: ReadonlyMap<Bone, Bone | null>;
  /** The character's body parts that settings name. */
  body: Body;
}

/** What was recognised of one skeleton. */
export type Recognition = Humanoid | { missing: string[] };

export interface Mapping {
  /** Absent if the skeletons could not be mapped. */
  fit?: Fit;
  source: Recognition;
  target: Recognition;
}

/** With fewer pairs than this, and no humanoid, a map is taken to be unfinished. */
const LEAST_PAIRS = 2;
/** Names alone map a creature if this share of the smaller skeleton has them. */
const NAMED_SHARE = 0.5;

export function skeletonsOf(from: readonly RigNode[], onto: readonly RigNode[]): Skeletons {
  return { from: { nodes: from, bones: bonesOf(from) }, onto: { nodes: onto, bones: bonesOf(onto) } };
}

export function sharesNames(skeletons: Skeletons): boolean {
  return pairByName(skeletons.from.bones, skeletons.onto.bones).size > NAMED_SHARE * fewerBones(skeletons);
}

/** The fit for a source that has the character's own skeleton, if it has. `mayBePosed` allows another rest pose. */
export function copyingFit(skeletons: Skeletons, mayBePosed: boolean): Fit | undefined {
  const named = pairByName(skeletons.from.bones, skeletons.onto.bones);
  const isEnough = mayBePosed ? sharesNames(skeletons) : coversMost(skeletons, named);
  if (isEnough && restAlike(skeletons, named)) return fitCopy(skeletons, named, false);
  if (isEnough && mayBePosed && builtAlike(skeletons, named)) return fitCopy(skeletons, named, true);
  const renamed = pairByRest(skeletons);
  return coversMost(skeletons, renamed) ? fitCopy(skeletons, renamed, false) : undefined;
}

export function mapSkeletons(request: FitRequest): Mapping {
  const { from, onto, given } = request;
  const pairs: Pairs = new Map([...given].flatMap(([own, theirs]) => (theirs ? [[own, theirs]] : [])));
  const reversed: Pairs = new Map([...pairs].map(([own, theirs]) => [theirs, own]));
  // A pair tells each skeleton what the other knows of that bone.
  let target = recognise(onto.bones, hintsOfBody(request));
  const source = recognise(from.bones, hintsAcross(target, pairs));
  if ("missing" in target) target = recognise(onto.bones, hintsAcross(source, reversed));
  if ("hips" in target && target.isFolded) target = { missing: ["upright trunk"] };

  const named = pairByName(from.bones, onto.bones);
  if ("hips" in source && "hips" in target) {
    const links = humanoidLinks(source, target);
    addNamesakes(links, named, source, target);
    const fit = fitHumanoid({ ...from, body: source }, { ...onto, body: target }, corrected(links, given));
    return { fit, source, target };
  }
  const links = corrected(linksOf(named), given);
  const isMapped = sharesNames(request) || pairs.size >= LEAST_PAIRS;
  return { fit: isMapped ? fitCreature(from, onto, links) : undefined, source, target };
}

function corrected(links: Links, given: FitRequest["given"]): Links {
  for (const [own, theirs] of given) {
    if (theirs) links.set(own, { from: theirs });
    else links.delete(own);
  }
  return links;
}

/** A tail, a jaw or a weapon's bone follows the source's of the same name. */
function addNamesakes(links: Links, named: Pairs, source: Humanoid, target: Humanoid): void {
  const isExtra = (bone: Bone, { hips, spine, neck, arms, legs }: Humanoid): boolean =>
    isWithin(bone, hips) &&
    !TWIST.test(bone.word) &&
    !arms.some(({ palm, fingers }) => palm === bone || fingers.flat().includes(bone)) &&
    ![...spine, ...neck, ...[...arms, ...legs].map(({ limb }) => limb[2])].some((end) => isWithin(end, bone));
  for (const [own, theirs] of named)
    if (!links.has(own) && isExtra(own, target) && isExtra(theirs, source)) links.set(own, { from: theirs });
}

function hintsOfBody({ onto, body }: FitRequest): Hints {
  const bone = (name: string | undefined) => onto.bones.find((each) => each.name === name);
  const endOnly = (name: string | undefined) => [undefined, undefined, bone(name)];
  return {
    hips: bone(body.hips),
    head: bone(body.head),
    arms: [endOnly(body.leftHand), endOnly(body.rightHand)],
    legs: [endOnly(body.leftFoot), endOnly(body.rightFoot)],
  };
}

function hintsAcross(known: Recognition, pairs: Pairs): Hints {
  if ("missing" in known) return noHints();
  const across = ({ limb }: { limb: Bone[] }) => limb.map((bone) => pairs.get(bone));
  const head = known.neck.at(-1);
  return {
    hips: pairs.get(known.hips),
    head: head && pairs.get(head),
    arms: [across(known.arms[0]), across(known.arms[1])],
    legs: [across(known.legs[0]), across(known.legs[1])],
  };
}

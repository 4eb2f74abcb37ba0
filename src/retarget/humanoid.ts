/** Recognises a skeleton as a body that stands on two legs. */

import type { Vector3 } from "../math/affine.js";
import { across, add, angleBetween, cross, distance, dot, length, mean, subtract, unit } from "../math/vector.js";
import { HAND, HEAD, HIPS, type LimbKind, NECK, SHOULDER, SPINE, TOE } from "./bone-names.js";
import {
  type Bone,
  isWithin,
  jointsUnder,
  least,
  lengthOf,
  lineFrom,
  lineTo,
  longestLine,
  meetingOf,
} from "./bones.js";
import { type Fingers, findFingers } from "./find-fingers.js";
import { findLimbs, type Limb, type LimbHints, type Pair } from "./find-limbs.js";

export interface Arm {
  shoulder?: Bone;
  limb: Limb;
  /** The bone that holds the fingers. Some rigs have a wrist before it. */
  palm: Bone;
  fingers: Fingers;
}

export interface Leg {
  limb: Limb;
  toe?: Bone;
}

export interface Humanoid {
  /** A bone on the floor that carries the body. */
  root?: Bone;
  hips: Bone;
  /** From above the hips to the chest. */
  spine: Bone[];
  /** The last is the head. */
  neck: Bone[];
  arms: Pair<Arm>;
  legs: Pair<Leg>;
  /** At rest, a leg points at the head. Only a source can be so. */
  isFolded: boolean;
  /** What could as well have been other bones. */
  doubts: (LimbKind | "sides")[];
}

/** The bones that settings give. */
export interface Hints extends LimbHints {
  hips?: Bone;
  head?: Bone;
}

/** In a body on four legs, the trunk lies across them. */
const MOST_STOOP = Math.PI / 3;
const MOST_FOLD = Math.PI / 6;
/** A toe shows which way a foot points if it is this share of the leg ahead of the ankle. */
const LEAST_FOOT_SHARE = 0.03;
const MOST_NECK_BONES = 3;

export function noHints(): Hints {
  return { arms: [[], []], legs: [[], []] };
}

/** Gives the names of the parts that were not found, if it is no humanoid. */
export function recognise(bones: readonly Bone[], hints: Hints): Humanoid | { missing: string[] } {
  const { arms, legs, doubtful, unsided } = findLimbs(bones, hints);
  if (!arms || !legs) return { missing: [...(arms ? [] : ["arms"]), ...(legs ? [] : ["legs"])] };
  const [pelvis, collar] = [legs, arms].map((pair) => mean(pair.map(([upper]) => upper.head)));
  const up = unit(subtract(collar, pelvis));
  const isUpright = legs.some(([thigh, , foot]) => angleBetween(subtract(thigh.head, foot.head), up) < MOST_STOOP);
  const isFolded = legs.some(([thigh, , foot]) => angleBetween(subtract(foot.head, thigh.head), up) < MOST_FOLD);
  if (!isUpright && !isFolded) return { missing: ["upright trunk"] };

  const doubts: Humanoid["doubts"] = [...doubtful];
  const forward = forwardOf(bones, legs, up);
  const sided = (["arms", "legs"] as const).find((kind) => !unsided.includes(kind));
  const found = { arms, legs };
  const leftward = sided ? spanOf(found[sided]) : cross(up, forward ?? [0, 0, 1]);
  if (!sided && !forward) doubts.push("sides");
  for (const kind of unsided) if (dot(spanOf(found[kind]), leftward) < 0) found[kind].reverse();

  const trunk = findTrunk(bones, found, hints, up);
  if (!trunk) return { missing: ["hips"] };
  const chest = trunk.spine.at(-1) ?? trunk.hips;
  const armOf = (limb: Limb): Arm => {
    const palm = jointsUnder(limb[2]).find(({ word }) => HAND.test(word) && word !== limb[2].word) ?? limb[2];
    return { shoulder: shoulderOf(bones, limb[0], [chest, ...trunk.neck]), limb, palm, fingers: findFingers(palm) };
  };
  const legOf = (limb: Limb): Leg => ({ limb, toe: toeOf(bones, limb) });
  // An exporter may wrap the rig's own root in another bone.
  const overHips = lineTo(trunk.hips);
  const top = overHips.findLast((bone) => bone.word === "root" && bone !== trunk.hips) ?? overHips[0];
  const isRoot = top !== trunk.hips && distance(top.head, pelvis) > lengthOf(legs[0]) / 2;
  return {
    root: isRoot || (top !== trunk.hips && /root/.test(top.word)) ? top : undefined,
    ...trunk,
    arms: [armOf(arms[0]), armOf(arms[1])],
    legs: [legOf(legs[0]), legOf(legs[1])],
    isFolded,
    doubts,
  };
}

/** From the right limb's top to the left's. */
export function spanOf([left, right]: readonly Limb[]): Vector3 {
  return subtract(left[0].head, right[0].head);
}

/** The way that the feet point. A foot with no toe still has a tail. */
function forwardOf(bones: readonly Bone[], legs: Pair<Limb>, up: Vector3): Vector3 | undefined {
  const feet = legs.map((leg) => subtract(toeOf(bones, leg)?.head ?? leg[2].tail, leg[2].head));
  const forward = across(across(add(feet[0], feet[1]), up), unit(spanOf(legs)));
  return length(forward) > 2 * LEAST_FOOT_SHARE * lengthOf(legs[0]) ? forward : undefined;
}

function toeOf(bones: readonly Bone[], leg: Limb): Bone | undefined {
  const foot = leg[2];
  const isClear = ({ head }: Bone): boolean => distance(head, foot.head) > LEAST_FOOT_SHARE * lengthOf(leg);
  const named = bones.filter(({ word, side, isHelper }) => TOE.test(word) && side && side === foot.side && !isHelper);
  return [...named, ...longestLine(foot)].find(isClear);
}

function shoulderOf(bones: readonly Bone[], upper: Bone, trunk: readonly Bone[]): Bone | undefined {
  const top = lineTo(upper).findLast((bone) => trunk.includes(bone));
  if (top) return lineFrom(top, upper).findLast(({ head, isHelper }) => !isHelper && distance(head, upper.head) > 1e-4);
  return bones.find((bone) => bone !== upper && bone.side === upper.side && SHOULDER.test(bone.word) && !bone.isHelper);
}

function findTrunk(
  bones: readonly Bone[],
  { arms, legs }: Record<LimbKind, Pair<Limb>>,
  hints: Hints,
  up: Vector3,
): Pick<Humanoid, "hips" | "spine" | "neck"> | undefined {
  const [thighs, shoulders] = [legs, arms].map((pair) => pair.map(([upper]) => upper));
  const [pelvis, collar] = [thighs, shoulders].map((tops) => mean(tops.map(({ head }) => head)));
  const heightOf = ({ head }: Bone): number => dot(subtract(head, pelvis), up) / distance(collar, pelvis);
  const central = bones.filter(({ side, isHelper }) => !side && !isHelper).sort((a, b) => heightOf(a) - heightOf(b));
  const named = (pattern: RegExp): Bone[] => central.filter(({ word }) => pattern.test(word));

  // An export of Rigify's deforming bones may hang them all from the root, so that only names join the trunk.
  const fork = meetingOf(...shoulders);
  const isJoined = fork !== undefined && heightOf(fork) > 0.2;
  const line = isJoined ? lineTo(fork) : [...named(HIPS), ...named(SPINE)];
  const crotch = fork && meetingOf(...thighs, fork);
  const hips =
    hints.hips ??
    line.findLast(({ word, side }) => HIPS.test(word) && !side) ??
    line.find((bone) => bone === crotch && Math.abs(heightOf(bone)) < 0.5) ??
    least(line, (bone) => Math.abs(heightOf(bone)));
  if (!hips) return undefined;

  // In a rig from 3ds Max, the shoulders hang from the neck.
  const above = line.slice(line.indexOf(hips) + 1).filter(({ word, isHelper }) => !NECK.test(word) && !isHelper);
  const spine = isJoined ? above : above.filter((bone) => heightOf(bone) < 1);
  const chest = spine.at(-1) ?? hips;
  const head = hints.head ?? named(HEAD)[0];
  if (head) {
    const neck = isWithin(head, chest) ? lineFrom(chest, head).slice(0, -1) : named(NECK);
    return { hips, spine, neck: [...neck.filter(({ isHelper, word }) => !isHelper || NECK.test(word)), head] };
  }
  const lines = jointsUnder(chest)
    .filter((bone) => !shoulders.some((shoulder) => isWithin(shoulder, bone)) && !bone.side)
    .map(neckFrom)
    .filter((own) => heightOf(own[own.length - 1]) > 0.9);
  return { hips, spine, neck: least(lines, (own) => -heightOf(own[own.length - 1])) ?? [] };
}

/** A neck ends where the face branches off. A last bone that is far from the one before only marks the head's top. */
function neckFrom(first: Bone): Bone[] {
  const line = [first];
  for (let next = jointsUnder(first); next.length === 1; next = jointsUnder(next[0])) line.push(next[0]);
  const [a, b, c] = line.slice(-3);
  const endsInMark = c?.tip !== undefined && distance(b.head, c.head) > 1.3 * distance(a.head, b.head);
  return line.slice(0, endsInMark ? -1 : undefined).slice(0, MOST_NECK_BONES);
}

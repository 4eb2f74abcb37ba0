/** Finds a skeleton's arms and legs: by their names, and where those say too little, by its shape. */

import { angleBetween, distance, mean, subtract } from "../math/vector.js";
import { DANGLING, LIMB_WORDS, type LimbKind, SIDES } from "./bone-names.js";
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

/** The upper bone, the lower bone, and the hand or the foot. */
export type Limb = [upper: Bone, lower: Bone, end: Bone];
export type Pair<Item> = [left: Item, right: Item];

/** The joints that settings give, for each side. */
export type LimbHints = Record<LimbKind, Pair<(Bone | undefined)[]>>;

export interface FoundLimbs {
  arms?: Pair<Limb>;
  legs?: Pair<Limb>;
  /** The limbs that were found by shape, where another choice was nearly as good. */
  doubtful: LimbKind[];
  /** The limbs whose sides are not known yet. */
  unsided: LimbKind[];
}

const KINDS = ["legs", "arms"] as const;
/** The two bones of a limb differ in length by no more than this factor. */
const MOST_RATIO = 3;
/** Two lines are twins if their lengths differ by no more than this share. */
const TWIN_SHARE = 0.15;
/** A third pair of twins casts doubt if it is this long, beside the shorter of the two that were chosen. */
const RIVAL_SHARE = 0.7;
const NEARLY_AS_GOOD = 0.1;
/** A bone that bends a line by less than this, in radians, may be a twist bone. */
const STRAIGHT = 0.05;

export function findLimbs(bones: readonly Bone[], hints: LimbHints): FoundLimbs {
  const found: FoundLimbs = { doubtful: [], unsided: [] };
  const named = (kind: LimbKind) => SIDES.map((_, side) => namedJoints(bones, kind, side, hints[kind][side]));
  const [legJoints, armJoints] = KINDS.map(named);
  const joints = { legs: legJoints, arms: armJoints };
  for (const kind of KINDS) {
    const [left, right] = joints[kind].map(([upper, lower, end = lower?.tip]) => asLimb([upper, lower, end]));
    if (left && right) found[kind] = [left, right];
  }

  for (const kind of KINDS.filter((each) => !found[each])) {
    const [left, right] = joints[kind].map(([, , end]) => end);
    const fork = left && right && meetingOf(left, right);
    const twins = fork ? undefined : twinLimbs(bones);
    const lines = left && right && fork ? [left, right].map((end) => lineFrom(fork, end)) : twins?.[kind];
    const [first, second] = lines?.map((line, side) => limbIn(line, kind, joints[kind][side])) ?? [];
    if (!first || !second) continue;
    const sides = [first, second].map(({ limb }) => limb.find((bone) => bone.side)?.side);
    const isSided = fork || (sides[0] && sides[1] && sides[0] !== sides[1]);
    found[kind] = !fork && sides[0] === "right" ? [second.limb, first.limb] : [first.limb, second.limb];
    if (!isSided) found.unsided.push(kind);
    if (twins?.hasRival || first.isDoubtful) found.doubtful.push(kind);
  }
  return found;
}

function namedJoints(bones: readonly Bone[], kind: LimbKind, side: number, given: readonly (Bone | undefined)[]) {
  const own = bones.filter((bone) => bone.side === SIDES[side] && !bone.isHelper && !given.includes(bone));
  const joints: (Bone | undefined)[] = [];
  // From the end upward, since "leg" is the shin only if nothing else is.
  for (const at of [2, 1, 0]) {
    const free = own.filter((bone) => !joints.includes(bone));
    const candidates = LIMB_WORDS[kind][at].map((pattern) => free.find(({ word }) => pattern.test(word)));
    joints[at] = given[at] ?? candidates.find(Boolean);
  }
  return joints;
}

function asLimb([upper, lower, end]: readonly (Bone | undefined)[]): Limb | undefined {
  if (!upper || !lower || !end || isWithin(upper, lower) || isWithin(lower, end)) return undefined;
  const ratio = distance(upper.head, lower.head) / distance(lower.head, end.head);
  return ratio < MOST_RATIO && ratio > 1 / MOST_RATIO ? [upper, lower, end] : undefined;
}

/** The two longest pairs of lines that are alike. This goes by lengths, so it works in any pose. */
function twinLimbs(bones: readonly Bone[]) {
  const forks = new Map<Bone | undefined, Bone[][]>();
  for (const bone of bones.filter(({ isTip, word }) => !isTip && !DANGLING.test(word))) {
    const line = longestLine(bone);
    if (line.length >= 3) forks.set(bone.parent, [...(forks.get(bone.parent) ?? []), line]);
  }
  const lengths = new Map([...forks.values()].flat().map((line) => [line, lengthOf(line)]));
  const gapOf = ([a, b]: Bone[][]): number => Math.abs((lengths.get(a) ?? 0) / (lengths.get(b) ?? 0) - 1);
  const mismatchOf = (pair: Bone[][]): number => gapOf(pair) + Math.abs(pair[0].length - pair[1].length);
  const pairs = [...forks.values()]
    .flatMap((lines) => lines.flatMap((line, at) => lines.slice(at + 1).map((other) => [line, other])))
    .filter(([a, b]) => gapOf([a, b]) < TWIN_SHARE && Math.abs(a.length - b.length) < 2)
    .sort((a, b) => mismatchOf(a) - mismatchOf(b));
  const apart: Bone[][][] = [];
  const tops = new Set<Bone>();
  for (const pair of pairs) {
    if (pair.some(([top]) => tops.has(top))) continue;
    apart.push(pair);
    for (const [top] of pair) tops.add(top);
  }
  const [first, second, third] = apart
    .filter((pair) => !lineTo(pair[0][0]).some((top) => top !== pair[0][0] && tops.has(top)))
    .sort((a, b) => lengthOf(b[0]) - lengthOf(a[0]));
  if (!second) return undefined;

  const [legs, arms] = [first, second].sort((a, b) => depthOf(a) - depthOf(b) || heightOf(a) - heightOf(b));
  const isUpsideDown = heightOf(legs) - heightOf(arms) > lengthOf(second[0]) / 3;
  const hasRival = third !== undefined && lengthOf(third[0]) > RIVAL_SHARE * lengthOf(second[0]);
  return isUpsideDown ? { legs: arms, arms: legs, hasRival } : { legs, arms, hasRival };
}

function depthOf([[top]]: Bone[][]): number {
  return lineTo(top).length;
}

function heightOf(pair: Bone[][]): number {
  return mean(pair.map(([top]) => top.head))[1];
}

/** Chooses the three joints of a line that look most like a limb. `known` are those that have the right name. */
function limbIn(line: readonly Bone[], kind: LimbKind, known: readonly (Bone | undefined)[]) {
  // A hand is where the fingers part.
  const palm = kind === "arms" ? line.findIndex((bone, at) => at >= 2 && fingerCount(bone) >= 2) : -1;
  const last = palm < 0 ? line.length - 1 : palm;
  const places = [...line.keys()].slice(0, last + 1);
  const choices = places
    .flatMap((a) => places.slice(a + 1).flatMap((b) => places.slice(b + 1).map((c) => [a, b, c])))
    .filter((choice) => !known[2] || !line.includes(known[2]) || line[choice[2]] === known[2])
    .flatMap((choice) => {
      const limb = asLimb(choice.map((at) => line[at]));
      return limb ? { limb, cost: costOf(line.slice(0, last + 1), choice, kind) } : [];
    });
  const best = least(choices, ({ cost }) => cost);
  const isRival = ({ limb, cost }: (typeof choices)[number]): boolean =>
    best !== undefined &&
    cost < best.cost + NEARLY_AS_GOOD &&
    limb.some((bone, at) => distance(bone.head, best.limb[at].head) > 1e-4);
  return best && { limb: best.limb, isDoubtful: choices.some(isRival) };
}

function fingerCount(bone: Bone): number {
  // A twist bone may hang beside the next joint, and has nothing under it.
  const lines = jointsUnder(bone).map(longestLine);
  return lines.some((line) => line.length > 4) ? 0 : lines.length;
}

/** A limb has two bones of about one length, which take up most of its line, with at most twist bones along them. */
function costOf(line: readonly Bone[], [a, b, c]: readonly number[], kind: LimbKind): number {
  const step = (from: number, to: number) => subtract(line[to].head, line[from].head);
  const [upper, lower] = [distance(line[a].head, line[b].head), distance(line[b].head, line[c].head)];
  const passing = (from: number, to: number): number =>
    line.slice(from + 1, to).reduce((sum, bone, at) => {
      const share = distance(line[from].head, bone.head) / distance(line[from].head, line[to].head);
      const isTwist = angleBetween(step(from, from + at + 1), step(from, to)) < STRAIGHT && Math.abs(share - 0.5) < 0.2;
      return sum + (isTwist ? 0.1 : 1);
    }, 0);
  const lopsided = Math.abs(Math.log(upper / lower)) + 0.3 * Math.abs(b - a - (c - b));
  // A foot points forward, so this keeps the ankle from being taken for the knee.
  const bend = kind === "legs" ? angleBetween(step(a, b), step(b, c)) : 0;
  return lopsided + passing(a, b) + passing(b, c) + 1.5 * Math.log(lengthOf(line) / (upper + lower)) + bend;
}

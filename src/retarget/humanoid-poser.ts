/** Poses one humanoid as another, a pose at a time. All is in the T pose's space, with +Y up and +Z forward. */

import type { Vector3 } from "../math/affine.js";
import { after, between, NO_TURN, type Rotation, rotate, swing, undone } from "../math/rotation.js";
import { smoothStep } from "../math/smooth-step.js";
import { add, flat, mean, scale, subtract } from "../math/vector.js";
import { type Bone, isWithin, lengthOf } from "./bones.js";
import { completePose, humanoidCarriers, inCarryingOrder } from "./carriers.js";
import type { Limb } from "./find-limbs.js";
import { lineIn } from "./fit.js";
import { OFF_FLOOR, ON_FLOOR } from "./footwork.js";
import type { Humanoid } from "./humanoid.js";
import type { Link, Links } from "./links.js";
import type { Pose } from "./poses.js";
import { bendLeg, type LegReach, moveHips } from "./reach-feet.js";
import { FORWARD, LEFT, legLength, type Stance, solePoints, UP } from "./stance.js";
import { turnsToT } from "./t-pose.js";
import { type TwistBone, twistBones, twisted, twistFrom } from "./twist-bones.js";

export interface Figure {
  bones: readonly Bone[];
  body: Humanoid;
  stance: Stance;
}

/** Where the source's hips and root are, along the floor, when the character's are at rest. */
export interface Origins {
  hips: Vector3;
  root: Vector3;
}

interface LimbPair {
  own: Limb;
  theirs: Limb;
  /** The bone that it hangs from. */
  base: Bone;
  /** The way that it points in the T pose. */
  way: Vector3;
  twists: TwistBone[][];
}

export class HumanoidPoser {
  /** The character's size beside the source's, by their legs. */
  readonly scale: number;
  readonly #fromT: Rotation[];
  readonly #toT: Rotation[];
  readonly #limbs: LimbPair[];
  readonly #order: ReturnType<typeof inCarryingOrder>;
  readonly #links: [Bone, Link][];
  readonly #legLength: number;

  constructor(
    private readonly source: Figure,
    private readonly target: Figure,
    links: Links,
  ) {
    const { body, bones } = target;
    this.#legLength = legLength(body);
    this.scale = this.#legLength / legLength(source.body);
    this.#fromT = turnsToT(source.body, source.bones, source.stance).map(undone);
    this.#toT = turnsToT(body, bones, target.stance);
    this.#order = inCarryingOrder(humanoidCarriers(body, bones));
    this.#links = [...links].filter(([bone]) => bone !== body.root);
    const pairOf = (own: Limb, theirs: Limb, base: Bone, way: Vector3): LimbPair => {
      const twists = [0, 1].map((at) =>
        twistBones(new Map(this.#order), own[at], own[at + 1]).filter(([bone]) => bone === own[at] || !links.has(bone)),
      );
      return { own, theirs, base, way, twists };
    };
    const chest = body.spine.at(-1) ?? body.hips;
    this.#limbs = [0, 1].flatMap((side) => [
      pairOf(body.arms[side].limb, source.body.arms[side].limb, chest, scale(LEFT, side === 0 ? 1 : -1)),
      pairOf(body.legs[side].limb, source.body.legs[side].limb, body.hips, scale(UP, -1)),
    ]);
  }

  /** The source's bones that a pose is made from. */
  get wanted(): Bone[] {
    const { root, arms, legs } = this.source.body;
    const linked = this.#links.flatMap(([, { from, toward = from }]) => [from, toward]);
    const limbs = [...arms, ...legs].flatMap(({ limb }) => [...limb, twistedEnd(limb)]);
    return [...new Set([...linked, ...limbs, ...legs.flatMap(solePoints), ...(root ? [root] : [])])];
  }

  /** The pose in which each limb points as the source's does. It places only the hips and the legs. */
  aim(theirs: Pose, origins: Origins): Pose {
    const { body, stance } = this.target;
    const fromT = theirs.turns.map((turn, index) => after(turn, this.#fromT[index]));
    for (const { theirs: limb, way } of this.#limbs) {
      // A bone that stretches, or ends in a loose foot, does not quite point at the next joint.
      for (const [at, turn] of [fromT[twistedEnd(limb).index], fromT[limb[1].index]].entries())
        fromT[limb[at].index] = after(swing(rotate(turn, way), lineIn(theirs, limb.slice(at))), turn);
    }
    const pose: Pose = { turns: [], heads: [] };
    for (const [{ index }, { from, toward, share = 0 }] of this.#links) {
      const turn = toward ? between(fromT[from.index], fromT[toward.index], share) : fromT[from.index];
      pose.turns[index] = after(turn, this.#toT[index]);
    }
    pose.turns[body.hips.index] ??= stance.upright;
    for (const side of [0, 1]) this.#calmFoot(pose, theirs, side);

    const pelvis = this.matched(pelvisIn(theirs, this.source.body), origins);
    const toHips = subtract(body.hips.head, mean(body.legs.map(({ limb }) => limb[0].head)));
    pose.heads[body.hips.index] = add(pelvis, rotate(pose.turns[body.hips.index], toHips));
    for (const { limb, toe } of body.legs) {
      const line = [body.hips, ...limb, ...(toe ? [toe] : [])];
      completePose(
        pose,
        line.slice(1).map((bone, at) => [bone, line[at]]),
      );
    }
    return pose;
  }

  /** Where a point of the source is, when the source has the character's length of leg and starts where it does. */
  matched(point: Vector3, origins: Origins): Vector3 {
    const { body, stance } = this.target;
    const moved = subtract(point, add(origins.hips, [0, ankleHeight(this.source), 0]));
    const home = add(flat(pelvisIn(stance.flat[0], body)), [0, ankleHeight(this.target), 0]);
    return add(home, scale(moved, this.scale));
  }

  /** Plants the feet of an aimed pose, and places every other bone. `shifts` are along the floor, for each foot. */
  finish(aimed: Pose, theirs: Pose, origins: Origins, shifts: readonly Vector3[]): Pose {
    const { body, stance } = this.target;
    const pose: Pose = { turns: [...aimed.turns], heads: [] };
    const reaches = shifts.map((shift, side) => this.#reachOf(aimed, theirs, side, shift));
    const move = moveHips(reaches);
    const pelvis = pelvisIn(aimed, body);
    const toHips = rotate(move.tilt, subtract(aimed.heads[body.hips.index], pelvis));
    pose.heads[body.hips.index] = add(add(pelvis, move.shift), toHips);
    pose.turns[body.hips.index] = after(move.tilt, aimed.turns[body.hips.index]);
    for (const [side, { limb }] of body.legs.entries()) {
      const { thigh, shin } = bendLeg(reaches, side, move);
      for (const [at, turn] of [thigh, shin].entries())
        pose.turns[limb[at].index] = after(turn, pose.turns[limb[at].index]);
    }
    for (const limb of this.#limbs) this.#spreadTwist(pose, limb);
    this.#placeRoot(pose, theirs, origins);
    completePose(pose, this.#order, stance.upright);
    return pose;
  }

  /** A foot that is long for its leg rolls less on the floor, so that its heel rises only as far as the source's. */
  #calmFoot({ turns }: Pose, theirs: Pose, side: number): void {
    const [own, source] = [this.target, this.source].map(({ body }) => solePoints(body.legs[side]));
    const { index } = own[0];
    const share = (lengthOf(source) * this.scale) / lengthOf(own);
    if (!(share > 0 && share < 1) || !turns[index]) return;
    const turn = after(turns[index], undone(this.#toT[index]));
    const sole = rotate(turn, UP);
    const lift = (Math.min(...liftsIn(theirs, this.source, side)) * this.scale) / this.#legLength;
    const calm = (1 - share) * smoothStep(2 * OFF_FLOOR, ON_FLOOR, lift) * smoothStep(0, 0.9, sole[1]);
    turns[index] = after(between(NO_TURN, swing(sole, UP), calm), turns[index]);
  }

  #reachOf(aimed: Pose, theirs: Pose, side: number, shift: Vector3): LegReach {
    const { limb } = this.target.body.legs[side];
    const wanted = Math.max(0, Math.min(...liftsIn(theirs, this.source, side))) * this.scale;
    const lift = Math.min(...liftsIn(aimed, this.target, side));
    const thigh = after(aimed.turns[limb[0].index], undone(this.#toT[limb[0].index]));
    return {
      joints: limb.map(({ index }) => aimed.heads[index]),
      kneecap: rotate(thigh, FORWARD),
      shift: add(shift, [0, wanted - lift, 0]),
      contact: smoothStep(OFF_FLOOR * 1.5, ON_FLOOR, Math.min(wanted, lift) / this.#legLength),
    };
  }

  /** The upper part untwists toward the trunk, and the lower part twists toward the hand or the foot. */
  #spreadTwist({ turns }: Pose, { own, base, way, twists }: LimbPair): void {
    if (twists.flat().length === 0 || [base, ...own].some(({ index }) => !turns[index])) return;
    const [trunk, upper, lower, end] = [base, ...own].map(({ index }) => after(turns[index], undone(this.#toT[index])));
    const [upperTwist, lowerTwist] = [twistFrom(trunk, upper, way), twistFrom(lower, end, way)];
    for (const [{ index }, share] of twists[0])
      turns[index] = after(twisted(upper, way, (share - 1) * upperTwist), this.#toT[own[0].index]);
    for (const [{ index }, share] of twists[1])
      turns[index] = after(twisted(lower, way, share * lowerTwist), this.#toT[own[1].index]);
  }

  #placeRoot(pose: Pose, theirs: Pose, origins: Origins): void {
    const [{ root }, { upright }] = [this.target.body, this.target.stance];
    if (!root) return;
    const from = this.source.body.root;
    const turn = from && after(theirs.turns[from.index], undone(this.source.stance.world));
    pose.turns[root.index] = turn ? after(turn, upright) : upright;
    if (from) {
      const moved = scale(subtract(theirs.heads[from.index], origins.root), this.scale);
      pose.heads[root.index] = add(rotate(upright, root.head), moved);
    }
  }
}

/** The last twist bone of a limb's upper part has all of that part's twist. */
function twistedEnd([upper, lower]: Limb): Bone {
  return lower.parent && isWithin(lower.parent, upper) ? lower.parent : upper;
}

/** The point between the tops of the legs. Rigs disagree on where the hips' own head is. */
export function pelvisIn({ heads }: Pose, { legs }: Humanoid): Vector3 {
  return mean(legs.map(({ limb }) => heads[limb[0].index]));
}

/** How far a foot's heel and toe are above where they are when it is flat. */
export function liftsIn({ heads }: Pose, { body, stance }: Figure, side: number): number[] {
  return solePoints(body.legs[side]).map(({ index }) => heads[index][1] - stance.flat[side].heads[index][1]);
}

function ankleHeight({ body, stance }: Figure): number {
  const [left, right] = body.legs.map(({ limb }, side) => stance.flat[side].heads[limb[2].index][1]);
  return (left + right) / 2;
}

/** Carries a clip from one humanoid to another. */

import { type Motion, poseAtOrBefore } from "../clip/motion.js";
import type { Vector3 } from "../math/affine.js";
import { rotate, undone } from "../math/rotation.js";
import { add, distance, flat, mean, scale, subtract } from "../math/vector.js";
import type { Bone, Rigged } from "./bones.js";
import { angleErrors, type ClipToFit, type Fit, type Fitted, type Segment } from "./fit.js";
import { addedSlide, type Footwork, footShifts } from "./footwork.js";
import type { Humanoid } from "./humanoid.js";
import { type Figure, HumanoidPoser, liftsIn, type Origins, pelvisIn } from "./humanoid-poser.js";
import type { Links } from "./links.js";
import { type Pose, posesOf, turned, worldsOf } from "./poses.js";
import { legLength, restStance, solePoints, stanceIn, standsAtRest } from "./stance.js";

export interface HumanoidRig extends Rigged {
  body: Humanoid;
}

/** A take that starts further from home than this many legs was recorded somewhere on a stage. */
const FAR_FROM_HOME = 0.75;

export function fitHumanoid(from: HumanoidRig, onto: HumanoidRig, links: Links): Fit {
  const target = { ...onto, stance: restStance(onto.body, onto.bones) };
  const standing = standsAtRest(from.body) ? { ...from, stance: restStance(from.body, from.bones) } : undefined;
  const standingPoser = standing && new HumanoidPoser(standing, target, links);
  const limbsOf = ({ arms, legs }: Humanoid) => [...arms, ...legs].map(({ limb }) => limb);
  const segments = limbsOf(onto.body).flatMap((own, at) =>
    [0, 1].map((joint): Segment => [own.slice(joint), limbsOf(from.body)[at].slice(joint)]),
  );
  const stanceFrom = (take: Motion) => {
    const { isFolded, legs } = from.body;
    const wanted = isFolded ? from.bones : [...limbsOf(from.body).flat(), ...legs.flatMap(solePoints)];
    return stanceIn(posesOf(take, from.nodes, wanted), from.body, from.bones);
  };

  async function prepare(clip: ClipToFit): Promise<(motion: Motion) => Fitted> {
    const source = standing ?? { ...from, stance: stanceFrom(await clip.take()) };
    const poser = standingPoser ?? new HumanoidPoser(source, target, links);
    const read = (motion: Motion): Pose[] =>
      posesOf(motion, from.nodes, poser.wanted).map((pose) => turned(pose, source.stance.world));
    const even = await clip.evenly();
    const theirs = read(even);
    const origins = originsOf(source, theirs[0], clip.isCut || !standing);
    const aimed = theirs.map((pose) => poser.aim(pose, origins));
    const work = (own: readonly Pose[]) => footworkOf({ source, target, theirs, own, size: poser.scale }, even.times);
    const shifts = footShifts(work(aimed));
    const finish = (pose: Pose, own: Pose, seconds: number): Pose =>
      poser.finish(
        own,
        pose,
        origins,
        shifts.map((path) => valueAt(path, even, seconds)),
      );

    const evenPoses = theirs.map((pose, at) => finish(pose, aimed[at], even.times[at]));
    const metres = addedSlide(work(evenPoses));
    const slide = { metres, ofHeight: metres / heightOf(target) };
    const quality = { ...angleErrors(segments, evenPoses, theirs), slide };
    const back = undone(target.stance.upright);
    return (motion) => {
      const poses =
        motion === even
          ? evenPoses
          : read(motion).map((pose, at) => finish(pose, poser.aim(pose, origins), motion.times[at]));
      return {
        worlds: worldsOf(
          poses.map((pose) => turned(pose, back)),
          onto.nodes,
          onto.bones,
        ),
        quality,
        matched: (point) => rotate(back, poser.matched(rotate(source.stance.world, point), origins)),
        stature: shoulderHeight(target) / shoulderHeight(source) / poser.scale,
      };
    };
  }
  return { links, prepare };
}

/** A clip keeps its place, unless it is a part of a longer take or starts far away. Then it starts at home. */
function originsOf({ body, stance }: Figure, first: Pose, hasNoHome: boolean): Origins {
  const atRest = (bone: Bone): Vector3 => rotate(stance.world, bone.head);
  const [home, start] = [mean(body.legs.map(({ limb }) => atRest(limb[0]))), pelvisIn(first, body)].map(flat);
  const isMoved = hasNoHome || distance(home, start) > FAR_FROM_HOME * legLength(body);
  const root = body.root ? (isMoved ? first.heads[body.root.index] : atRest(body.root)) : home;
  return { hips: isMoved ? start : home, root };
}

interface Comparison {
  source: Figure;
  target: Figure;
  theirs: readonly Pose[];
  own: readonly Pose[];
  size: number;
}

function footworkOf({ source, target, theirs, own, size }: Comparison, seconds: readonly number[]): Footwork {
  const soles = target.body.legs.map((leg, side) => {
    const points = solePoints(source.body.legs[side]);
    const lifts = theirs.map((pose) => liftsIn(pose, source, side));
    return solePoints(leg)
      .slice(0, points.length)
      .map((bone, at) => ({
        source: theirs.map(({ heads }) => scale(heads[points[at].index], size)),
        lifts: lifts.map((each) => each[at] * size),
        own: own.map(({ heads }) => heads[bone.index]),
      }));
  });
  const [start, end] = [theirs[0], theirs[theirs.length - 1]].map((pose) => flat(pelvisIn(pose, source.body)));
  return {
    soles,
    travel: distance(start, end) * size,
    fps: (seconds.length - 1) / (seconds[seconds.length - 1] - seconds[0] || 1),
    legLength: legLength(target.body),
    slipShare: Math.min(1, shoulderHeight(target) / shoulderHeight(source) / size),
  };
}

function shoulderHeight({ body }: Figure): number {
  const [collar, pelvis] = [body.arms, body.legs].map((pair) => mean(pair.map(({ limb }) => limb[0].head)));
  return legLength(body) + distance(collar, pelvis);
}

function heightOf({ body, stance }: Figure): number {
  const heights = stance.flat[0].heads.map(([, y]) => y);
  return Math.max(...heights) - Math.min(...heights) || legLength(body);
}

function valueAt(path: readonly Vector3[], even: Motion, seconds: number): Vector3 {
  const at = poseAtOrBefore(even, seconds);
  if (at + 1 === path.length) return path[at];
  const share = Math.max(0, (seconds - even.times[at]) / (even.times[at + 1] - even.times[at]));
  return add(path[at], scale(subtract(path[at + 1], path[at]), share));
}

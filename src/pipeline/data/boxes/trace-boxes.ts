/** Follows one state's boxes through its clip's poses, and stores them as tracks. */

import { type Capsule, capsuleIn, valuesIn } from "../../../clip/box-shapes.js";
import { type Motion, poseAtOrBefore } from "../../../clip/motion.js";
import type { Rig } from "../../../clip/rig.js";

import { encodeTrack } from "../../../format/box-tracks.js";
import type { BoxData, StateBoxesData } from "../../../format/combat-data.js";
import type { BoxRole } from "../../../format/state-boxes.js";
import { POSITION, type Vector3 } from "../../../math/affine.js";
import { add, scale, subtract } from "../../../math/vector.js";
import { mirrorMotion } from "../../../passes/mirror-motion.js";
import { type BoxRule, mergedData, swapsSides } from "./box-rules.js";

export interface Tracing extends Record<BoxRole, BoxRule[]> {
  /** The clip time that each state frame shows. */
  times: number[];
  loopStart?: number;
  isMirrored: boolean;
  stepsPerMetre: number;
}

type Traced = Capsule & Pick<BoxData, "name" | "group" | "data">;

/** A box that is scaled below this is off. */
const LEAST_RADIUS = 1e-4;

export function traceBoxes(motion: Motion, rig: Rig, tracing: Tracing): StateBoxesData {
  const { times, loopStart, stepsPerMetre } = tracing;
  const [hitboxes, hurtboxes] = (["hitboxes", "hurtboxes"] as const).map((role) => {
    const frames = times.map(() => new Map<string, Traced>());
    for (const rule of tracing[role]) {
      const shape = rule.box?.shape;
      const isReflected = tracing.isMirrored && shape && "source" in shape && swapsSides(shape.source, rig.nodes);
      const boxes = isReflected
        ? reflected(traced(mirrorMotion(motion, rig), rig, rule, times), rig)
        : traced(motion, rig, rule, times);
      for (const [at, box] of boxes.entries()) {
        if (box) frames[at].set(rule.name, box);
        else if (box === null) frames[at].delete(rule.name);
      }
    }
    const runs = runsOf(frames, stepsPerMetre);
    return runs.length > 0 ? runs : undefined;
  });
  return { frames: times.length, loopStart, stepsPerMetre, hitboxes, hurtboxes };
}

/** For each frame: the box, or null if the rule turns it off, or undefined if the rule says nothing. */
function traced(motion: Motion, rig: Rig, { name, ranges, box, followsSource }: BoxRule, times: readonly number[]) {
  const covers = (at: number): boolean => ranges?.some(({ first, last }) => at + 1 >= first && at < last) ?? true;
  if (!box) return times.map((_, at) => (covers(at) ? null : undefined));
  const { shape, group } = box;
  const frames = times.map((time) => {
    const pose = poseAtOrBefore(motion, time);
    const capsule = capsuleAt(motion, pose, time, (each) => capsuleIn(motion, rig, shape, each));
    const { isShown, data: { group: _, ...own } = {} } =
      "source" in shape ? valuesIn(motion, rig, shape.source, pose) : {};
    const data = mergedData(Object.keys(own).length > 0 ? own : undefined, box.data);
    return { isShown, box: capsule.radius < LEAST_RADIUS ? undefined : { name, ...capsule, group, data } };
  });
  const isSwitched = followsSource && frames.some((frame) => frame.isShown !== undefined || !frame.box);
  return frames.map((frame, at) => ((isSwitched ? frame.isShown !== false : covers(at)) ? frame.box : undefined));
}

/** Every time has been sampled, except in the span that the build adds to close an open loop. */
function capsuleAt({ times }: Motion, pose: number, time: number, inPose: (pose: number) => Capsule): Capsule {
  const before = inPose(pose);
  if (times[pose] === time || pose === times.length - 1) return before;
  const [after, share] = [inPose(pose + 1), (time - times[pose]) / (times[pose + 1] - times[pose])];
  const [from, to] = (["from", "to"] as const).map((end) =>
    add(before[end], scale(subtract(after[end], before[end]), share)),
  );
  return { from, to, radius: before.radius + (after.radius - before.radius) * share };
}

function reflected(boxes: (Traced | null | undefined)[], { nodes }: Rig): (Traced | null | undefined)[] {
  const across = ([x, y, z]: Vector3): Vector3 => [2 * nodes[0].rest[POSITION] - x, y, z];
  return boxes.map((box) => box && { ...box, from: across(box.from), to: across(box.to) });
}

/** A run lasts while its box stays on, with the same group and data. */
function runsOf(frames: readonly Map<string, Traced>[], stepsPerMetre: number): BoxData[] {
  const steps = (metres: number): number => Math.round(metres * stepsPerMetre);
  const labelOf = (box: Traced | undefined): string | undefined => box && JSON.stringify([box.group, box.data]);
  const runs: BoxData[] = [];
  for (const name of new Set(frames.flatMap((boxes) => [...boxes.keys()]))) {
    const own = frames.map((boxes) => boxes.get(name));
    for (let start = 0, end = 1; start < own.length; start = end++) {
      const opening = own[start];
      if (!opening) continue;
      while (labelOf(own[end]) === labelOf(opening)) end++;
      const numbers = (own.slice(start, end) as Traced[]).flatMap(({ from, to, radius }) => [
        ...from.map(steps),
        ...to.map((metres, axis) => steps(metres) - steps(from[axis])),
        steps(radius - opening.radius),
      ]);
      runs.push({
        name,
        first: start > 0 ? start + 1 : undefined,
        last: end < own.length ? end : undefined,
        radius: Number(opening.radius.toPrecision(6)),
        group: opening.group,
        data: opening.data,
        track: encodeTrack(numbers),
      });
    }
  }
  return runs;
}

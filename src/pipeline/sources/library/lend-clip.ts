/** Makes a clip of one file into a clip that the character's model plays. */

import { digestOf } from "../../../cache/digest.js";
import type { StepCache } from "../../../cache/step-cache.js";
import { Digested } from "../../../cache/step-inputs.js";
import type { Motion } from "../../../clip/motion.js";
import { transformPoint, turnAndMove } from "../../../math/affine.js";
import { add, flat, scale, subtract } from "../../../math/vector.js";
import { loopBlender } from "../../../passes/blend-loop-ends.js";
import { toGameSpace } from "../../../passes/to-game-space.js";
import { turnWorlds } from "../../../passes/turn-worlds.js";
import { bonesOf } from "../../../retarget/bones.js";
import type { Fit, Fitted } from "../../../retarget/fit.js";
import { posesOf } from "../../../retarget/poses.js";
import { stickFigure } from "../../../retarget/stick-figure.js";
import { floatsOf, layoutOf } from "../common/sample-layout.js";
import type {
  CharacterSource,
  GivenMotion,
  GivenPoses,
  OriginalMotion,
  SampleChannels,
  SampleReport,
  SourceClip,
  SourceRig,
} from "../common/source.js";

/** How the clips of one file reach the model. */
export interface Lending {
  cache: StepCache;
  model: CharacterSource;
  rig: SourceRig;
  fit: Fit;
  /** Covers both rigs, and the settings that the fit was chosen by. */
  digest: string;
  /** The model's objects and morphs that the file's clips move. */
  objects: string[];
  morphs: SampleChannels["morphs"];
}

export interface Cut {
  range?: SourceClip["range"];
  /** About the vertical, to the character's left. */
  turnDegrees?: number;
  /** Present if the clip is to end on the pose that it has on this frame. */
  loopStart?: number;
}

/** Samples the library on some frames, and fits that `motion` to the character. */
type Fitting = (frames: readonly number[], name: string) => Promise<Fitted & { motion: Motion; report: SampleReport }>;

/** A whole clip is looked over at its own rate, up to this many frames a second. */
const MOST_FPS = 60;
const MOST_POSES_OF_TAKE = 4000;

export function lendClip(lending: Lending, take: SourceClip, cut: Cut = {}): SourceClip {
  const { model, objects, morphs } = lending;
  const range = cut.range ?? take.range;
  // The inputs of a step with no frames stand for the take's motion.
  const digest = digestOf([lending.digest, take.sample(take.name, []).inputs, take.range, take.file.fps, cut]);
  const fitting = fittingOf(lending, take, cut);
  const poses = new Digested(givenPoses(model.rig, fitting, cut), digest);
  const given: GivenMotion = { fps: take.file.fps / take.file.timeStretch, objects, morphs, poses };
  return {
    ...take,
    ...model.play(given),
    range,
    given,
    original:
      lending.rig === model.rig ? undefined : { take: take.name, skeletonOn: ownSkeleton(lending, fitting, cut) },
    strayKey: undefined,
    playback: { isWholeAction: false },
    changesMaterials: false,
    keyedBoxes: [],
    looped: cut.range && ((loopStart) => lendClip(lending, take, { ...cut, loopStart })),
  };
}

function givenPoses({ nodes }: SourceRig, fitting: Fitting, { turnDegrees }: Cut) {
  return async (frames: readonly number[], name: string): Promise<GivenPoses> => {
    const { worlds, quality, motion, report } = await fitting(frames, name);
    if (turnDegrees) turnWorlds(worlds, nodes, (turnDegrees * Math.PI) / 180);
    return { worlds, weights: motion.weights, report: { ...report, clippedMaterials: [], fit: quality } };
  };
}

function ownSkeleton({ rig, fit }: Lending, fitting: Fitting, { turnDegrees = 0 }: Cut): OriginalMotion["skeletonOn"] {
  return async (frames, name) => {
    const { motion, matched = (point) => point, stature = 1 } = await fitting(frames, name);
    const sticks = stickFigure(bonesOf(rig.nodes), fit.links);
    const bones = sticks.map(({ bone }) => bone);
    const turn = turnAndMove((turnDegrees * Math.PI) / 180);
    return {
      joints: sticks.map(({ bone, parent }) => ({ parent, side: bone.side })),
      places: posesOf(motion, rig.nodes, bones).map(({ heads }) => {
        const points = bones.map(({ index }) => transformPoint(turn, 0, ...matched(heads[index])));
        // It grows from the floor under its hips, so that it travels no further than the character does.
        const foot = flat(points.at(0) ?? [0, 0, 0]);
        return points.map((point) => add(foot, scale(subtract(point, foot), stature)));
      }),
    };
  };
}

function fittingOf({ cache, rig, fit, morphs }: Lending, take: SourceClip, cut: Cut): Fitting {
  const [first, last] = cut.range ?? take.range;
  const fps = take.file.fps / take.file.timeStretch;
  const sampled = { ...rig, morphs: morphs.map(([object, name]) => ({ object, name, rest: 0, reach: 0 })) };
  const layout = layoutOf(sampled, take.channels.value);
  const sample = async (name: string, frames: readonly number[]) => {
    const samples = await cache.run(take.sample(name, frames));
    const times = frames.map((frame) => frame / fps);
    return {
      report: samples.meta,
      motion: toGameSpace(floatsOf(samples), { rig: sampled, layout, times, metresPerUnit: rig.metresPerUnit }),
    };
  };
  const evenFrames = (from: number, to: number, most: number): number[] => {
    const steps = Math.min(Math.ceil((to - from) * Math.min(1, MOST_FPS / fps) - 1e-6), most);
    return Array.from({ length: steps + 1 }, (_, step) => from + ((to - from) * step) / (steps || 1));
  };

  return async (frames, name) => {
    const { loopStart } = cut;
    const ends =
      loopStart !== undefined &&
      loopStart < last - 1 &&
      (await sample(`the ends of ${name}`, [loopStart, last - 1, last]));
    const blend = ends ? loopBlender(ends.motion, rig.nodes) : undefined;
    const motionOf = async (subject: string, own: readonly number[]) => {
      const found = await sample(subject, own);
      blend?.(found.motion);
      return found;
    };
    const [carry, { motion, report }] = await Promise.all([
      fit.prepare({
        evenly: async () =>
          (await motionOf(`all of ${name}`, evenFrames(first, last, Number.POSITIVE_INFINITY))).motion,
        take: async () => (await sample(`the take of ${name}`, evenFrames(...take.range, MOST_POSES_OF_TAKE))).motion,
        isCut: cut.range !== undefined,
      }),
      motionOf(`${name} in its own file`, frames),
    ]);
    return { ...carry(motion), motion, report };
  };
}

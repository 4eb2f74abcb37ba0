/** Has Blender show given motion on the model. The bones come from the motion, and Blender adds what follows them. */

import type { Playing, SampleTargets } from "../../../blender/jobs.js";
import { digestOf } from "../../../cache/digest.js";
import type { Step } from "../../../cache/step.js";
import { Digested } from "../../../cache/step-inputs.js";
import { wordReader } from "../../../cache/word-reader.js";
import { bytesOf } from "../../../gltf/packers.js";
import { AFFINE } from "../../../math/affine.js";
import type { Deform } from "../common/deformed.js";
import { givenSamples, playGiven } from "../common/given-samples.js";
import type { ClipPlaying, GivenMotion, SampleChannels, SampleReport, SourceRig } from "../common/source.js";
import type { SourceReader } from "../common/source-request.js";
import type { ClipPlayer } from "./clip-player.js";
import { forBlender, frameRatio } from "./given-poses.js";
import { heldValues } from "./held-values.js";
import type { BlendSource } from "./open-sources.js";
import { runJob } from "./run-job.js";

export interface Model {
  reader: SourceReader;
  model: BlendSource;
  rig: SourceRig;
  /** The player of the model's file. */
  player: ClipPlayer;
}

export function playOnModel(on: Model, motion: GivenMotion): ClipPlaying {
  const given = new GivenPlayer(on, motion);
  return {
    ...given.sampler(),
    meshNames: on.player.meshNames,
    deform: new Digested(given.deform, digestOf([on.player.meshesDigest, given.inputs])),
    probeColors: async (frames, probes) =>
      on.player.probeColors(await given.playing(frames, on.model.file.name), on.model.file.name, probes),
    blender: on.model.file.blender,
  };
}

class GivenPlayer {
  /** All that Blender's take depends on, under the labels that `--explain` shows. */
  readonly inputs: Record<string, unknown>;
  readonly #held: Record<string, number>;
  /** Frames are renumbered to the model's rate, so that cloth runs as fast as in the model's own clips. */
  readonly #ratio: number;

  constructor(
    private readonly on: Model,
    private readonly motion: GivenMotion,
  ) {
    this.#held = heldValues(on.reader.settings.unkeyed, { source: on.model, parts: [] });
    this.#ratio = frameRatio(on.model, motion);
    this.inputs = {
      "its motion": [motion.poses, motion.objects, motion.morphs, this.#ratio],
      "a value that it does not key": this.#held,
    };
  }

  sampler(): Pick<ClipPlaying, "channels" | "sample"> {
    const { reader, model, rig, player } = this.on;
    const alone = playGiven(rig, this.motion);
    const { targets, named } = this.#followers();
    if (targets.objects.length + targets.morphs.length + targets.values.length === 0) return alone;

    const own = alone.channels.value;
    const channels = new Digested({
      bones: own.bones,
      objects: [...own.objects, ...named.objects],
      morphs: [...own.morphs, ...named.morphs],
    });
    const sample = (name: string, frames: readonly number[]): Step<SampleReport> => ({
      kind: "poses",
      subject: name,
      bulky: true,
      inputs: {
        ...this.inputs,
        "its range or rate": digestOf(frames),
        "the choice of bones": [channels, player.targets],
        ...player.rigInputs,
      },
      make: async () => {
        const poses = await this.motion.poses.value(frames, name);
        const job = { kind: "sample" as const, ...(await this.playing(frames, name)), ...targets };
        const { meta, payload } = await runJob(reader, model.file, job, { clip: name });
        const first = givenSamples(rig, own, poses, frames.length);
        const { unsettled, failedDrivers } = poses.report;
        return {
          meta: { ...meta, unsettled, failedDrivers: [...failedDrivers, ...meta.failedDrivers] },
          payload: bytesOf(joinSamples(frames.length, first, own, payload, targets)),
        };
      },
    });
    return { channels, sample };
  }

  readonly deform: Deform = async (request, name) => {
    const { clipFrames, frames, simulation } = request;
    const renumber = (frame: number): number => frame * this.#ratio;
    const shown = simulation ? [...frames, ...this.#simulatedFrames(clipFrames)] : frames;
    return this.on.player.deform(await this.playing(shown, name), name, {
      ...request,
      clipFrames: clipFrames.map(renumber),
      frames: frames.map(renumber),
      simulation: simulation && { loopStart: simulation.loopStart === null ? null : renumber(simulation.loopStart) },
    });
  };

  /** The take has a pose for each of the frames, and holds the first before it and the last after it. */
  async playing(frames: readonly number[], name: string): Promise<Playing> {
    const { model, rig } = this.on;
    const renumbered = (own: readonly number[]): number[] => own.map((frame) => frame * this.#ratio);
    const keyed = [...new Set(frames)].sort((a, b) => a - b);
    const poses = forBlender(model, rig, this.motion, await this.motion.poses.value(keyed, name), renumbered(keyed));
    return {
      // Given poses are not relative to an attacker, whatever the model's own clips are.
      members: { ...model.members, origin: null },
      take: { kind: "given", poses, held: this.#held },
      frames: renumbered(frames),
      probeFrame: poses.frames[keyed.length >> 1],
    };
  }

  /** A simulation steps through every whole frame of the model's, from the clip's start. */
  #simulatedFrames(clipFrames: readonly number[]): number[] {
    const [first, last] = [clipFrames[0], clipFrames[clipFrames.length - 1]];
    const start = Math.ceil(first * this.#ratio);
    const length = Math.floor(last * this.#ratio) - start + 1;
    return [first, ...Array.from({ length }, (_, step) => (start + step) / this.#ratio), last];
  }

  /** What the motion does not give, and only Blender can work out. Any other morph has its weight at rest. */
  #followers(): { targets: SampleTargets; named: Pick<SampleChannels, "objects" | "morphs"> } {
    const { model, player } = this.on;
    const [targets, named] = [player.targets.value, player.channels.value];
    const isHolding = Object.keys(this.#held).length > 0;
    const driven = model.inspection.objects.filter(({ hasDrivenMorphs }) => hasDrivenMorphs).map(({ name }) => name);
    const isFreeObject = (_: unknown, at: number): boolean => !this.motion.objects.includes(named.objects[at]);
    const isFreeMorph = (_: unknown, at: number): boolean => {
      const [object, morph] = named.morphs[at];
      const isGiven = this.motion.morphs.some((given) => given[0] === object && given[1] === morph);
      return !isGiven && (isHolding || driven.includes(object));
    };
    return {
      targets: {
        bones: [],
        carriers: {},
        objects: targets.objects.filter(isFreeObject),
        morphs: targets.morphs.filter(isFreeMorph),
        values: targets.values,
      },
      named: { objects: named.objects.filter(isFreeObject), morphs: named.morphs.filter(isFreeMorph) },
    };
  }
}

/** Each pose gets its given matrices and weights, and then Blender's. The properties are Blender's alone. */
function joinSamples(
  poseCount: number,
  given: Float32Array,
  own: SampleChannels,
  sampled: Uint8Array,
  targets: SampleTargets,
): Float32Array {
  const valueWidth = targets.values.reduce((sum, { width }) => sum + width, 0);
  const joined = new Float32Array(given.length + poseCount * (targets.objects.length * AFFINE + targets.morphs.length));
  const [ours, theirs] = [bytesOf(given), new Uint8Array(sampled)].map((bytes) => wordReader(bytes, 0));
  let end = 0;
  const append = (numbers: Float32Array): void => {
    joined.set(numbers, end);
    end += numbers.length;
  };
  for (let pose = 0; pose < poseCount; pose++) {
    append(ours(Float32Array, (1 + own.bones.length + own.objects.length) * AFFINE));
    append(theirs(Float32Array, (1 + targets.objects.length) * AFFINE).subarray(AFFINE));
  }
  for (let pose = 0; pose < poseCount; pose++) {
    append(ours(Float32Array, own.morphs.length + valueWidth).subarray(0, own.morphs.length));
    append(theirs(Float32Array, targets.morphs.length + valueWidth));
  }
  return joined;
}

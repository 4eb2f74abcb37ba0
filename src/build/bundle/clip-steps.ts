import type { Results, SampleTargets } from "../../blender/jobs.js";
import { digestOf } from "../../cache/digest.js";
import type { Step } from "../../cache/steps.js";
import type { Motion } from "../../clip/motion.js";
import type { Rig } from "../../clip/rig.js";
import type { Skeleton } from "../../clip/skeleton.js";
import type { EncodedClip } from "../../clip/track.js";
import type { Profile } from "../../config/project-schema.js";
import { failure } from "../../diagnostics/failure.js";
import type { ClipData } from "../../format/character-data.js";
import { compactPacker, standardPacker } from "../../gltf/packers.js";
import { closeLoop } from "../../passes/close-loop.js";
import { runCustomPasses } from "../../passes/custom-pass.js";
import { findContacts } from "../../passes/find-contacts.js";
import { type BentPose, findMostBent } from "../../passes/find-most-bent.js";
import { findStretch, type Stretch } from "../../passes/find-stretch.js";
import { makeAdditive } from "../../passes/make-additive.js";
import { mirrorMotion } from "../../passes/mirror-motion.js";
import { reduceClip } from "../../passes/reduce-clip.js";
import { takeRootMotion } from "../../passes/take-root-motion.js";
import { type SampleLayout, toGameSpace } from "../../passes/to-game-space.js";
import { type Context, runJob } from "../context.js";
import type { Plan } from "../plan.js";
import type { Source } from "../sources/sources.js";
import { type Baking, bakingOf } from "../takes/clip-baking.js";
import { type PlannedClip, playing } from "../takes/plan-clips.js";
import { restoreClip, type StoredClip, storeClip } from "./stored-clip.js";

/** What the rest of the build needs to know of a clip's poses. */
export type Analysis = Results["sample"] & {
  frames: number;
  /** How a loop's ends were keyed. */
  ends?: "open" | "closed";
  stretch: Stretch;
  mostBent: BentPose;
  baked: Pick<ClipData, "rootMotion" | "contacts" | "sync">;
};

/** A value with its digest, worked out once for all the clips that key on it. */
export interface Digested<Value> {
  value: Value;
  digest: string;
}

export function digested<Value>(value: Value): Digested<Value> {
  return { value, digest: digestOf(value) };
}

/** One clip's way from Blender to tracks: sampled, analysed, then reduced on the skeleton. */
export class ClipSteps {
  readonly sampled: Step<Results["sample"]>;
  /** All that turns the samples into motion, beside the rig. */
  readonly shaping: unknown;
  readonly #baking: Baking;
  #posesDigest?: Promise<string>;

  constructor(
    private readonly context: Context,
    private readonly plan: Plan,
    readonly clip: PlannedClip,
    private readonly targets: Digested<SampleTargets>,
  ) {
    const { origin: name, found, take, blenderFrames: frames, times, loop } = clip;
    const { file, cast, inspection } = found.source;
    const sure = !inspection.motion.unsure && !context.project.scripts;
    const { passes, codeDigest } = context.project;
    this.#baking = bakingOf(context, plan, clip);
    this.shaping = digestOf([
      times,
      loop,
      clip.mirrorings,
      this.#baking,
      targets.digest,
      plan.rig.metresPerUnit,
      passes.length > 0 && [codeDigest, name, context.character.id],
    ]);
    this.sampled = {
      kind: "poses",
      subject: name,
      bulky: true,
      inputs: {
        "its keys": [take.kind, found.recipe],
        "its range or rate": digestOf(frames),
        "the rig": [inspection.motion.digest, cast.origin, found.source.shapingFiles],
        "the file, with a part that cannot be compared,": sure ? null : file.keyInputs,
        "a value that it does not key": take.held,
        "the choice of bones": targets.digest,
        Blender: file.keyInputs.Blender,
      },
      make: () => runJob(context, file, { kind: "sample", ...playing(clip), ...targets.value }, { clip: name }),
    };
  }

  /** Has Blender play the clip, unless it is cached. */
  posesDigest(): Promise<string> {
    this.#posesDigest ??= this.context.steps.digest(this.sampled);
    return this.#posesDigest;
  }

  async analysis(rig: Digested<Rig>): Promise<Analysis> {
    const { toleranceMetres } = this.context.settings;
    const { meta } = await this.context.steps.run<Analysis>({
      kind: "analysis",
      subject: this.clip.name,
      inputs: await this.#motionInputs(rig),
      make: async () => {
        const { motion: travelling, ends, findings } = await this.motion(rig.value);
        const { motion, rootMotion } = this.#inPlace(travelling, rig.value);
        const { contacts } = this.#baking;
        const end = motion.times[motion.times.length - 1];
        const sampled = { ...motion, times: this.clip.times };
        return {
          meta: {
            ...findings,
            frames: ends ? Math.max(1, end) : end + 1,
            ends,
            stretch: findStretch(motion, rig.value, toleranceMetres),
            mostBent: findMostBent(sampled, rig.value),
            baked: { rootMotion, ...(contacts && findContacts(travelling, rig.value, contacts)) },
          },
        };
      },
    });
    return meta;
  }

  async reduced(rig: Digested<Rig>, skeleton: Digested<Skeleton>, profile: Profile): Promise<Digested<EncodedClip>> {
    const { fps } = this.plan;
    const { toleranceMetres } = this.context.settings;
    const { meta, payload, digest } = await this.context.steps.run<StoredClip>({
      kind: "reduced keys",
      subject: this.clip.name,
      inputs: {
        ...(await this.#motionInputs(rig)),
        "the skeleton": skeleton.digest,
        "the profile or rate": [profile, fps],
      },
      make: async () => {
        const packer = profile === "compact" ? await compactPacker() : standardPacker;
        const { motion } = this.#inPlace((await this.motion(rig.value)).motion, rig.value);
        return storeClip(
          reduceClip(motion, { rig: rig.value, skeleton: skeleton.value, fps, toleranceMetres, packer }),
        );
      },
    });
    return { value: restoreClip(meta, payload), digest };
  }

  /** The reduced clip as differences from a frame of another, or with no `reference` from the rest pose. */
  async additive(
    rig: Digested<Rig>,
    skeleton: Digested<Skeleton>,
    profile: Profile,
    reference?: { steps: ClipSteps; frame: number },
  ): Promise<Digested<EncodedClip>> {
    const own = await this.reduced(rig, skeleton, profile);
    const other = await reference?.steps.reduced(rig, skeleton, profile);
    const seconds = Math.fround(((reference?.frame ?? 1) - 1) / this.plan.fps);
    const { name } = this.clip;
    const { meta, payload, digest } = await this.context.steps.run<StoredClip>({
      kind: "additive keys",
      subject: name,
      inputs: {
        "its keys": [own.digest, profile],
        "its reference": [other?.digest, seconds],
        "the skeleton": [rig.digest, skeleton.digest],
      },
      make: async () => {
        const packer = profile === "compact" ? await compactPacker() : standardPacker;
        const options = { name, rig: rig.value, skeleton: skeleton.value, packer };
        return storeClip(makeAdditive(own.value, { ...options, reference: other && { clip: other.value, seconds } }));
      },
    });
    return { value: restoreClip(meta, payload), digest };
  }

  #inPlace(motion: Motion, rig: Rig): ReturnType<typeof takeRootMotion> {
    const { rootMotion } = this.#baking;
    return rootMotion ? takeRootMotion(motion, rig, rootMotion) : { motion };
  }

  async #motionInputs(rig: Digested<Rig>): Promise<Record<string, unknown>> {
    return {
      "its poses": await this.posesDigest(),
      "its loop or a pass": this.shaping,
      "the rig or its mesh": rig.digest,
      "the tolerance": this.context.settings.toleranceMetres,
    };
  }

  /** The clip's poses as the game is to show them, so with any root motion still in. */
  async motion(rig: Rig): Promise<{ motion: Motion; ends?: "open" | "closed"; findings: Results["sample"] }> {
    const { times, loop, found, origin: name, blenderFrames, mirrorings } = this.clip;
    const { meta: findings, payload } = await this.context.steps.run(this.sampled);
    const samples = new Float32Array(payload.buffer, payload.byteOffset, payload.length / 4);
    const layout = layoutOf(rig, found.source, this.targets.value);
    const motion = toGameSpace(samples, { rig, layout, times, metresPerUnit: this.plan.rig.metresPerUnit });
    runCustomPasses(this.context.project.passes, motion, rig, { name, character: this.context.character.id });
    const broken = firstInvalid(motion.worlds);
    if (broken >= 0) {
      const matrix = Math.floor(broken / 12);
      const [pose, bone] = [Math.floor(matrix / motion.nodeCount), rig.nodes[matrix % motion.nodeCount].name];
      const place = { clip: name, bone, frame: Math.round(times[pose]) + 1, blenderFrame: blenderFrames[pose] };
      throw failure(
        "content",
        "invalid-pose",
        `The pose of ${bone} is not a number.`,
        "Look for a broken key, driver, constraint or pass.",
        place,
      );
    }
    const shaped = loop ? closeLoop(motion, rig, loop) : { motion };
    for (let done = 0; done < mirrorings; done++) shaped.motion = mirrorMotion(shaped.motion, rig);
    return { ...shaped, findings };
  }
}

function firstInvalid(values: Float64Array): number {
  for (let index = 0; index < values.length; index++) if (!Number.isFinite(values[index])) return index;
  return -1;
}

/** What of the rig a file has. Objects are matched by name, since their ids tell which library they are from. */
export function sampleTargets({ rig }: Plan, { inspection, armature }: Source, withMorphs: boolean): SampleTargets {
  const bones = new Set(armature.bones);
  const named = (kind: string): string[] =>
    rig.nodes.filter((node) => node.kind === kind && node.sampled).map(({ name }) => name);
  return {
    bones: named("bone").filter((name) => bones.has(name)),
    objects: inspection.objects.filter(({ name }) => named("object").includes(name)).map(({ id }) => id),
    morphs: withMorphs
      ? inspection.objects.flatMap(({ id, morphs }) => morphs.map(({ name }): [string, string] => [id, name]))
      : [],
  };
}

function layoutOf(rig: Rig, { inspection }: Source, { bones, objects, morphs }: SampleTargets): SampleLayout {
  const nameOf = (id: string): string | undefined => inspection.objects.find((object) => object.id === id)?.name;
  const slots = ["armature:", ...bones.map((name) => `bone:${name}`), ...objects.map((id) => `object:${nameOf(id)}`)];
  const slotOf = new Map(slots.map((slot, index) => [slot, index]));
  return {
    matricesPerPose: slots.length,
    weightsPerPose: morphs.length,
    nodeSlots: rig.nodes.map(({ kind, name }) => (kind === "armature" ? 0 : (slotOf.get(`${kind}:${name}`) ?? -1))),
    morphSlots: rig.morphs.map(({ object, name }) =>
      morphs.findIndex(([id, key]) => nameOf(id) === object && key === name),
    ),
  };
}

import type { Results, SampleTargets } from "../../blender/jobs.js";
import { digestOf } from "../../cache/digest.js";
import type { Step } from "../../cache/step-cache.js";
import type { Content } from "../../cache/store.js";
import type { Rig } from "../../clip/rig.js";
import type { Skeleton } from "../../clip/skeleton.js";
import type { EncodedClip } from "../../clip/track.js";
import { type Profile, packerFor } from "../../gltf/packers.js";
import { runCustomPasses } from "../../passes/custom-pass.js";
import { makeAdditive } from "../../passes/make-additive.js";
import type { SampleLayout } from "../../passes/to-game-space.js";
import { type Baking, bakingOf } from "../plan/clip-baking.js";
import type { Plan } from "../plan/plan.js";
import { type PlannedClip, playing } from "../plan/plan-clips.js";
import { type Context, clipCrewOf, runJob } from "../sources/blend/context.js";
import { LINKED_FILES } from "../sources/blend/linked-files.js";
import type { Source } from "../sources/blend/open-sources.js";
import { type Analysis, type ClipTask, doClipTask, type Shaped, type Shaping, shape } from "./clip-work.js";
import { restoreClip, type StoredClip, storeClip } from "./stored-clip.js";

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
    const { file, members, inspection } = found.source;
    const sampledObjects = inspection.objects.filter(({ id }) => targets.value.objects.includes(id));
    const fingerprints = [inspection.motion, ...sampledObjects.flatMap(({ placement }) => placement ?? [])];
    const sure = !fingerprints.some(({ unsure }) => unsure) && !context.project.scripts;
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
        "the rig": [fingerprints.map(({ digest }) => digest), members.origin],
        "a file that the rig follows": file.keyInputs[LINKED_FILES],
        "the file, with a part that cannot be compared,": sure ? null : file.keyInputs,
        "a value that it does not key": take.held,
        "the choice of bones": targets.digest,
        Blender: file.keyInputs.Blender,
      },
      make: (key) => runJob(context, file, { kind: "sample", ...playing(clip), ...targets.value }, { clip: name, key }),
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
      make: (key) => this.#work({ kind: "analysis", rig: rig.value, toleranceMetres }, key),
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
      make: (key) =>
        this.#work({ kind: "reduction", rig: rig.value, toleranceMetres, skeleton: skeleton.value, profile, fps }, key),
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
        const packer = await packerFor(profile);
        const options = { name, rig: rig.value, skeleton: skeleton.value, packer };
        return storeClip(makeAdditive(own.value, { ...options, reference: other && { clip: other.value, seconds } }));
      },
    });
    return { value: restoreClip(meta, payload), digest };
  }

  async #work<Meta>(task: ClipTask, key: string): Promise<Content<Meta>> {
    const { steps, signal } = this.context;
    const shaping = this.#shapingOn(task.rig);
    const samples = { key: steps.keyOf(this.sampled), prepare: () => steps.run(this.sampled) };
    const { blender } = this.clip.found.source.file;
    const delegated = await clipCrewOf(this.context)?.delegate(blender, { task, shaping, samples, key, signal });
    return (delegated ?? (await doClipTask(task, shaping, await this.motion(task.rig)))) as Content<Meta>;
  }

  #shapingOn(rig: Rig): Shaping {
    const { origin: name, found, times, blenderFrames, loop, mirrorings } = this.clip;
    const layout = layoutOf(rig, found.source, this.targets.value);
    const { metresPerUnit } = this.plan.rig;
    return { name, layout, metresPerUnit, times, blenderFrames, loop, mirrorings, baking: this.#baking };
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
  async motion(rig: Rig): Promise<Shaped> {
    const { steps, project, character } = this.context;
    const names = { name: this.clip.origin, character: character.id };
    return shape(await steps.run(this.sampled), rig, this.#shapingOn(rig), (motion) =>
      runCustomPasses(project.passes, motion, rig, names),
    );
  }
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

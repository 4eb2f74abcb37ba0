/** Makes the parts of one character's .glb, each through the cache, and puts them together. */

import type { Step } from "../../cache/step.js";
import type { StepCache } from "../../cache/step-cache.js";
import { Digested, Lazy } from "../../cache/step-inputs.js";
import type { Motion } from "../../clip/motion.js";
import type { Rig } from "../../clip/rig.js";
import type { Skeleton } from "../../clip/skeleton.js";
import type { EncodedClip } from "../../clip/track.js";
import { inOrder, mapInOrder } from "../../concurrency/in-order.js";
import type { CharacterSettings } from "../../config/character-settings.js";
import { failure } from "../../diagnostics/failure.js";
import { count } from "../../diagnostics/wording.js";
import { isWorn } from "../../format/wardrobe.js";
import { type AssembledFiles, assemble } from "../../gltf/assemble.js";
import { encoderFor, type Profile } from "../../gltf/packers.js";
import type { WrittenModel } from "../../gltf/write-model.js";
import type { Stretch } from "../../passes/find-stretch.js";
import { makeSkeleton } from "../../passes/make-skeleton.js";
import { inPlaceMoves } from "../../passes/take-root-motion.js";
import { type SkinPoint, skinPoints } from "../../skin/skin-points.js";
import { type AnalysedClip, type BundleBase, bindingOf, restingRig } from "./bundle-base.js";
import type { BundleClip, BundleInputs, BundleOptions, MotionInputs } from "./bundle-inputs.js";
import type { Workers } from "./clip-runner.js";
import {
  additiveStep,
  analysisStep,
  type ClipTools,
  type DelegateTask,
  reductionStep,
  shapedMotion,
} from "./clip-steps.js";
import { type Analysis, type Shaped, withoutRootMotion } from "./clip-work.js";
import { EarlyReductions } from "./early-reductions.js";
import type { ExactSkin } from "./exact-skin.js";
import { type PackedModel, packMeshes, packModel } from "./model-steps.js";
import { assembleRemotely } from "./remote-assembly.js";
import { sharedRig } from "./shared-rig.js";
import { restoreClip, type StoredClip } from "./stored-clip.js";
import { convertedMaterials } from "./texture-steps.js";

interface ReducedClip extends AnalysedClip {
  tracks: Digested<EncodedClip>;
}

export interface MeasuredClip extends AnalysedClip {
  error: EncodedClip["error"];
}

/** Decides where the work is done and how it is reported. None of it affects the bytes of the bundle. */
export interface BundleTools extends Pick<ClipTools, "longStep" | "signal"> {
  cache: StepCache;
  /** Absent if this process does all the work on clips. */
  delegateFor?(clip: string): DelegateTask;
  workers?: Workers;
  progress(done: number, total: number): void;
  placeOf: CharacterSettings["placeOf"];
}

// Enough clips to hide a shared cache's round trips, and few enough that their poses fit in memory.
const CLIPS_AT_ONCE = 8;

export class BundleParts {
  readonly #early = new EarlyReductions<StoredClip>();

  /** Points all over the default costume, for measuring boxes against it. Every costume has the same boxes. */
  readonly skinPoints: Lazy<SkinPoint[]>;

  constructor(
    readonly inputs: BundleInputs,
    readonly tools: BundleTools,
  ) {
    const { costumes } = inputs.options;
    this.skinPoints = Lazy.from({ model: inputs.model, surfaces: inputs.look.surfaces }, ({ model, surfaces }) =>
      Promise.all([model.load(), surfaces.load()]),
    ).map(costumes ?? null, ([{ nodes, meshes }, surfaces]) => {
      const inDefault = (_: unknown, at: number): boolean => isWorn(meshes[at].mesh.name, costumes);
      return skinPoints(nodes, meshes.filter(inDefault), surfaces.filter(inDefault));
    });
  }

  /** The clip's poses as the game is to show them, for checks to read. */
  motionOf({ motion }: BundleClip): Lazy<Shaped> {
    const { cache } = this.tools;
    return Lazy.from({ motion, model: this.inputs.model }, async (inputs) =>
      shapedMotion(inputs.motion, (await bindingOf(cache, inputs.model)).rig),
    );
  }

  /** The poses that the bundle holds, which have the root motion taken out. */
  inPlaceMotionOf(motion: MotionInputs): Lazy<Motion> {
    return Lazy.from({ motion, model: this.inputs.model }, async (inputs) => {
      const { rig } = await bindingOf(this.tools.cache, inputs.model);
      const shaped = await shapedMotion(inputs.motion, rig);
      return withoutRootMotion(shaped.motion, rig, inputs.motion.recipe.value.baking).motion;
    });
  }

  /** For each pose, the matrix that takes the root motion out of it. It is undefined if the clip keeps its own. */
  async inPlaceMovesOf(clip: BundleClip): Promise<Float64Array[] | undefined> {
    const { rootMotion } = clip.motion.recipe.value.baking;
    return rootMotion && inPlaceMoves((await this.motionOf(clip).load()).motion, rootMotion);
  }

  async boundRig(): Promise<Rig> {
    return (await bindingOf(this.tools.cache, this.inputs.model)).rig;
  }

  /** The base that is published. */
  async base(): Promise<BundleBase> {
    const plain = await this.plainBase();
    return (await this.exactSkin(plain))?.base ?? plain;
  }

  /** Gives undefined if nothing has to be added to the plain base. With a plain skin, only reshaped meshes are fitted. */
  async exactSkin(plain: BundleBase): Promise<ExactSkin | undefined> {
    const isPlain = this.inputs.options.export.skin === "plain";
    if (isPlain && !plain.binding.meshes.some(({ reshaping }) => reshaping)) return undefined;
    return (await import("./exact-skin.js")).exactSkin(plain, this.inputs, this.tools);
  }

  /** The base with a plain skin, which an exact skin starts from. */
  async plainBase(): Promise<BundleBase> {
    const { cache, progress } = this.tools;
    const bound = bindingOf(cache, this.inputs.model).then((binding) => ({ binding, rig: new Digested(binding.rig) }));
    let done = 0;
    // Each clip is analysed as it arrives, while the source goes on with the next.
    const analysed = this.inputs.clips.map(async (clip, _, all): Promise<AnalysedClip> => {
      const motion = { ...clip.motion, samples: await clip.motion.samples.byContent() };
      const analysis = await this.#analyse({ ...clip, motion }, (await bound).rig);
      progress(++done, all.length);
      return { ...clip, motion, analysis };
    });
    await inOrder<unknown>([bound, ...analysed]).finally(() => this.#early.stop());
    const [{ binding, rig }, clips] = await Promise.all([bound, Promise.all(analysed)]);

    const stretches = clips.map(({ analysis }) => analysis.stretch);
    const { model, options } = this.inputs;
    return {
      model,
      binding,
      rig,
      skeleton: this.#skeletonOf(rig, stretches),
      clips,
      toleranceMetres: options.toleranceMetres,
    };
  }

  /** The model without its materials, which is all that `verify` needs. */
  async packedMeshes({ model, rig, skeleton, variant }: BundleBase, profile: Profile): Promise<Lazy<WrittenModel>> {
    const { look, options } = this.inputs;
    const { surfaces } =
      options.export.lods.length > 0 ? await (await import("./lod-steps.js")).lodsOf(this.inputs, this.tools) : look;
    const shapes = { model: await model.byContent(), surfaces: await surfaces.byContent() };
    const packing = { id: options.id, toleranceMetres: options.toleranceMetres, export: options.export };
    return packMeshes(this.tools.cache, { ...shapes, rig, skeleton, profile, options: packing }, variant);
  }

  /** Without `costumes`, every mesh is shown. */
  async packedModel(
    base: BundleBase,
    profile: Profile,
    { textures, costumes }: Pick<BundleOptions, "textures" | "costumes"> = this.inputs.options,
  ): Promise<PackedModel> {
    const { materials: given } = this.inputs.look;
    const meshes = await this.packedMeshes(base, profile);
    const materials = await (textures ? convertedMaterials(given, textures, this.tools) : given.byContent());
    return packModel(this.tools.cache, { meshes, materials, costumes }, base.variant);
  }

  async #reduce(base: BundleBase, clips: readonly AnalysedClip[]): Promise<ReducedClip[]> {
    const atOnce = this.tools.delegateFor ? Number.POSITIVE_INFINITY : CLIPS_AT_ONCE;
    return mapInOrder(clips, atOnce, async (clip) => ({
      ...clip,
      tracks: await this.#restored(await this.#publishedStep(base, clip)),
    }));
  }

  /** Reduces every clip, and adds them all to the model. */
  async assemble(base: BundleBase): Promise<AssembledFiles & { clips: MeasuredClip[] }> {
    const { cache, workers } = this.tools;
    const { profile } = this.inputs.options;
    const resting = { rig: restingRig(base), skeleton: base.skeleton };
    if (!workers) {
      const reduced = await this.#reduce(base, base.clips);
      const files = await assembleGlb((await this.packedModel(base, profile)).value, resting, reduced, profile);
      return { ...files, clips: reduced.map(({ tracks, ...clip }) => ({ ...clip, error: tracks.value.error })) };
    }
    const clips = await mapInOrder(base.clips, Number.POSITIVE_INFINITY, async (clip) => {
      const step = await this.#publishedStep(base, clip);
      const tracks = new Digested(step, await cache.digest(step));
      return { name: clip.name, additive: clip.reference !== undefined, pack: clip.pack, tracks };
    });
    const model = await this.packedModel(base, profile);
    const { errors, ...files } = await assembleRemotely({ ...resting, model, clips, profile }, { cache, workers });
    return { ...files, clips: base.clips.map((clip, index) => ({ ...clip, error: errors[index] })) };
  }

  /** The tracks of the clip's whole poses. For an additive clip, the bundle holds differences instead of these. */
  async wholeTracks(base: BundleBase, clip: AnalysedClip): Promise<Digested<EncodedClip>> {
    return this.#restored(this.#wholeStep(base, clip));
  }

  async #analyse(clip: BundleClip, rig: Digested<Rig>): Promise<Analysis> {
    const { cache, delegateFor } = this.tools;
    const { toleranceMetres } = this.inputs.options;
    const step = analysisStep(clip.name, { ...clip.motion, rig, toleranceMetres }, this.#toolsFor(clip));
    const { meta } = await cache.run(step);
    this.#early.noteStretch(meta.stretch);
    // The keys of a clip that was already analysed are likely to be cached too.
    if (cache.wasMade(step) && !delegateFor) {
      this.#early.offer(
        (stretches) => this.#skeletonOf(rig, stretches),
        (skeleton) => this.#reduction(clip, { rig, skeleton, toleranceMetres }),
      );
    }
    return meta;
  }

  #skeletonOf(rig: Digested<Rig>, stretches: readonly Stretch[]): Digested<Skeleton> {
    return new Digested(makeSkeleton(rig.value, stretches, { pinnedJoints: this.inputs.options.export.joints }));
  }

  #reduction(clip: BundleClip, base: Pick<BundleBase, "rig" | "skeleton" | "toleranceMetres" | "variant">) {
    const { rig, skeleton, toleranceMetres, variant } = base;
    const { profile, fps } = this.inputs.options;
    const inputs = { ...clip.motion, rig: clip.pack ? sharedRig(rig) : rig, toleranceMetres, skeleton, profile, fps };
    return reductionStep(variant ? `${clip.name} with ${variant}` : clip.name, inputs, this.#toolsFor(clip));
  }

  #wholeStep(base: BundleBase, clip: AnalysedClip): Step<StoredClip> {
    return this.#early.reusing(this.#reduction(clip, base));
  }

  async #publishedStep(base: BundleBase, clip: AnalysedClip): Promise<Step<StoredClip>> {
    const { name, reference } = clip;
    if (!reference) return this.#wholeStep(base, clip);
    const from = reference === "rest" ? undefined : await this.#referencePose(base, name, reference);
    const { profile } = this.inputs.options;
    const whole = await this.wholeTracks(base, clip);
    return additiveStep(name, {
      name,
      clip: whole,
      reference: from,
      rig: restingRig(base),
      skeleton: base.skeleton,
      profile,
    });
  }

  async #referencePose(base: BundleBase, name: string, reference: { clip: string; frame: number }) {
    const [other] = base.clips.filter((clip) => clip.name === reference.clip);
    if (reference.frame > other.analysis.frames) {
      const message = `Its reference is frame ${reference.frame} of ${reference.clip}, which has ${count(other.analysis.frames, "frame")}.`;
      const place = { clip: name, ...this.tools.placeOf(["clips", name, "additive"]) };
      throw failure("content", "bad-reference", message, "Correct the frame. Game frames count from 1.", place);
    }
    const seconds = Math.fround((reference.frame - 1) / this.inputs.options.fps);
    return { clip: await this.wholeTracks(base, other), seconds };
  }

  async #restored(step: Step<StoredClip>): Promise<Digested<EncodedClip>> {
    const { meta, payload, digest } = await this.tools.cache.run(step);
    return new Digested(restoreClip(meta, payload), digest);
  }

  #toolsFor({ name }: BundleClip): ClipTools {
    const { delegateFor, longStep, signal } = this.tools;
    return { delegate: delegateFor?.(name), longStep, signal };
  }
}

async function assembleGlb(
  { glb, morphNodes }: WrittenModel,
  { rig, skeleton }: Pick<BundleBase, "rig" | "skeleton">,
  clips: readonly Pick<ReducedClip, "name" | "tracks" | "reference" | "pack">[],
  profile: Profile,
): Promise<AssembledFiles> {
  return assemble({
    model: glb,
    morphNodes,
    rig: rig.value,
    skeleton: skeleton.value,
    clips: clips.map(({ name, tracks, reference, pack }) => ({
      name,
      pack,
      encoded: tracks.value,
      additive: reference !== undefined,
    })),
    encoder: await encoderFor(profile),
  });
}

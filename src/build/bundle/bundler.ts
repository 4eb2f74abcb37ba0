import { sha256 } from "../../cache/digest.js";
import type { Step } from "../../cache/steps.js";
import type { Rig } from "../../clip/rig.js";
import type { Skeleton } from "../../clip/skeleton.js";
import type { EncodedClip } from "../../clip/track.js";
import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { failure } from "../../diagnostics/failure.js";
import { count } from "../../diagnostics/wording.js";
import type { ClipData, JointData } from "../../format/character-data.js";
import { assemble } from "../../gltf/assemble.js";
import { encoderFor, type Profile } from "../../gltf/packers.js";
import type { WrittenModel } from "../../gltf/write-model.js";
import { makeSkeleton } from "../../passes/make-skeleton.js";
import { inOrder } from "../concurrency.js";
import { type Context, clipCrewOf } from "../context.js";
import type { Plan } from "../plan.js";
import { bundleFindings } from "./bundle-findings.js";
import { ClipSteps, type Digested, digested, sampleTargets } from "./clip-steps.js";
import type { Analysis } from "./clip-work.js";
import { type Binding, ModelSteps } from "./model-steps.js";
import { keyOfOwnMeshes, probeSkin } from "./skin-probe.js";

/** All that a build needs to know of a bundle without having its bytes. */
export interface BundleSummary {
  sha256: string;
  bytes: number;
  joints: JointData[];
  /** For each rig node, its node in the .glb. For a stretched bone that is the rigid one. */
  nodeOf: number[];
  /** In the order of the plan's clips. */
  clips: (Omit<ClipData, "events"> & Pick<Analysis, "ends">)[];
  diagnostics: Diagnostic[];
}

/** What is known of a bundle once Blender is done, before any clip is reduced. */
export interface BundleFrame {
  binding: Binding;
  rig: Digested<Rig>;
  skeleton: Digested<Skeleton>;
  model: WrittenModel & { digest: string };
  clips: AnalysedClip[];
}

export interface AnalysedClip {
  steps: ClipSteps;
  analysis: Analysis;
}

export interface ReducedClip extends AnalysedClip {
  reduced: Digested<EncodedClip>;
}

// Enough to hide a shared cache's round trips, and few enough that their poses fit in memory.
const CLIPS_AT_ONCE = 8;

/** Makes one character's .glb, through the cache. */
export class Bundler {
  static async create(context: Context, plan: Plan): Promise<Bundler> {
    return new Bundler(context, plan, await ModelSteps.create(context, plan));
  }

  readonly clips: ClipSteps[];
  #glb?: Uint8Array;

  private constructor(
    private readonly context: Context,
    private readonly plan: Plan,
    readonly model: ModelSteps,
  ) {
    const targets = new Map(
      plan.sources.all.map((source) => [source, digested(sampleTargets(plan, source, context.settings.export.morphs))]),
    );
    this.clips = plan.clips.flatMap((clip) => {
      const own = targets.get(clip.found.source);
      return own ? [new ClipSteps(context, plan, clip, own)] : [];
    });
  }

  /** Of all that the bundle is made from. */
  get key(): string {
    return this.context.steps.keyOf(this.#summaryStep());
  }

  /**
   * The bundle's summary, and its bytes unless `isPublished` says that they are already in place.
   * That is what makes a build with nothing to do so quick.
   */
  async bundle(
    isPublished: (sha256: string) => Promise<boolean>,
  ): Promise<{ summary: BundleSummary; glb?: Uint8Array }> {
    const step = this.#summaryStep();
    const { meta: summary } = await this.context.steps.run(step);
    if (this.#glb) return { summary, glb: this.#glb };
    if (await isPublished(summary.sha256)) return { summary };
    // Made again, not just assembled: where entries were evicted, Blender may not give the same bytes twice.
    return { summary: (await step.make(this.context.steps.keyOf(step))).meta, glb: this.#glb };
  }

  async frame(profile: Profile): Promise<BundleFrame> {
    const { settings, progress } = this.context;
    const bound = this.model.binding().then(({ meta }) => ({ binding: meta, rig: digested(meta.rig) }));
    let done = 0;
    // Each clip is analysed as it arrives, while Blender goes on with the next.
    const analysed = this.clips.map(async (steps): Promise<AnalysedClip> => {
      await steps.posesDigest();
      const analysis = await steps.analysis((await bound).rig);
      progress(++done, this.clips.length);
      return { steps, analysis };
    });
    await inOrder<unknown>([bound, ...analysed]);
    const [{ binding, rig }, clips] = await Promise.all([bound, Promise.all(analysed)]);
    const skeleton = digested(
      makeSkeleton(
        rig.value,
        clips.map(({ analysis }) => analysis.stretch),
        settings.export.joints,
      ),
    );
    return { binding, rig, skeleton, clips, model: await this.model.written(rig.value, skeleton.value, profile) };
  }

  async reduce(frame: BundleFrame, clips: readonly AnalysedClip[]): Promise<ReducedClip[]> {
    const reduced: ReducedClip[] = [];
    const lanes = clipCrewOf(this.context) ? clips.length : CLIPS_AT_ONCE;
    for (let start = 0; start < clips.length; start += lanes) {
      const some = clips.slice(start, start + lanes);
      const tracks = await inOrder(some.map(({ steps }) => this.#tracksOf(frame, steps)));
      reduced.push(...some.map((clip, index) => ({ ...clip, reduced: tracks[index] })));
    }
    return reduced;
  }

  #tracksOf({ rig, skeleton, clips }: BundleFrame, steps: ClipSteps): Promise<Digested<EncodedClip>> {
    const { profile } = this.context.project;
    const { name, reference } = steps.clip;
    if (!reference) return steps.reduced(rig, skeleton, profile);
    if (reference === "rest") return steps.additive(rig, skeleton, profile);
    const [other] = clips.filter((clip) => clip.steps.clip.name === reference.clip);
    if (reference.frame > other.analysis.frames) {
      const message = `Its reference is frame ${reference.frame} of ${reference.clip}, which has ${count(other.analysis.frames, "frame")}.`;
      const place = { clip: name, ...this.context.settings.placeOf(["clips", name, "additive"]) };
      throw failure("content", "bad-reference", message, "Correct the frame. Game frames count from 1.", place);
    }
    return steps.additive(rig, skeleton, profile, { steps: other.steps, frame: reference.frame });
  }

  async assemble({ model, rig, skeleton }: BundleFrame, clips: readonly ReducedClip[]): Promise<Uint8Array> {
    const encoder = await encoderFor(this.context.project.profile);
    const named = clips.map(({ steps, reduced }) => ({
      name: steps.clip.name,
      encoded: reduced.value,
      additive: steps.clip.reference !== undefined,
    }));
    return assemble({
      model: model.glb,
      morphNodes: model.morphNodes,
      rig: rig.value,
      skeleton: skeleton.value,
      clips: named,
      encoder,
    });
  }

  #summaryStep(): Step<BundleSummary> {
    const { context, plan } = this;
    const { steps, settings, project, character } = context;
    return {
      kind: "bundle",
      inputs: {
        "the model": [steps.keyOf(this.model.exported), this.model.rigDigest],
        "a clip": this.clips.map(({ clip, sampled, shaping }) => [
          clip.name,
          steps.keyOf(sampled),
          shaping,
          clip.pacing,
          clip.from,
          clip.reference,
        ]),
        "an animation file": plan.sources.all.map((source) => keyOfOwnMeshes(plan, source)),
        "a setting": [character.id, project.profile, plan.fps, settings.toleranceMetres, settings.export],
      },
      make: async () => {
        const frame = await this.frame(project.profile);
        // Blender probes the skin while the clips are reduced.
        const [skinFindings, clips] = await Promise.all([
          probeSkin(context, plan, this, frame),
          this.reduce(frame, frame.clips),
        ]);
        const glb = await this.assemble(frame, clips);
        this.#glb = glb;
        const diagnostics = [...skinFindings, ...bundleFindings(character.id, frame, clips, settings)];
        return {
          meta: {
            sha256: sha256(glb),
            bytes: glb.length,
            joints: jointData(frame),
            nodeOf: frame.rig.value.nodes.map((_, index) =>
              frame.skeleton.value.joints.findIndex(({ node }) => node === index),
            ),
            clips: clips.map(clipData),
            diagnostics,
          },
        };
      },
    };
  }
}

function jointData({ skeleton, rig }: BundleFrame): JointData[] {
  return skeleton.value.joints.flatMap(({ name, parent, node, role }, index) =>
    rig.value.nodes[node].kind === "object"
      ? []
      : [
          {
            name,
            node: index,
            parent: parent < 0 ? undefined : parent,
            scaleOf: role === "scale" ? parent : undefined,
          },
        ],
  );
}

function clipData({ steps, analysis, reduced }: ReducedClip): BundleSummary["clips"][number] {
  const { loop } = steps.clip;
  return {
    frames: analysis.frames,
    ends: analysis.ends,
    loopStart: loop && loop.leadIn + 1,
    errorMm: Math.ceil(reduced.value.error.metres * 1e6) / 1000,
    ...analysis.baked,
  };
}

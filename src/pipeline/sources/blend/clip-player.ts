import type { Playing, SampleTargets } from "../../../blender/jobs.js";
import { digestOf } from "../../../cache/digest.js";
import type { Step } from "../../../cache/step.js";
import { Digested } from "../../../cache/step-inputs.js";
import type { DeformRequest, SampleChannels, SampleReport, SourceModel, SourceRig } from "../common/source.js";
import type { BlendReader } from "./blend-reader.js";
import type { FoundClip } from "./found-clip.js";
import { heldValues } from "./key-findings.js";
import { LINKED_FILES, withLinkedFiles } from "./linked-files.js";
import { shapingFilesOf } from "./model-parts.js";
import type { BlendSource } from "./open-sources.js";
import { runBulkyJob, runJob } from "./run-job.js";

/** Has Blender play the clips of one file. */
export class ClipPlayer {
  readonly channels: Digested<SampleChannels>;
  /** A digest of the meshes that `deform` deforms. */
  readonly meshesDigest: string;
  /** The clip that Blender was last asked to sample. */
  lastSampled?: FoundClip;
  readonly #targets: Digested<SampleTargets>;

  constructor(
    private readonly reader: BlendReader,
    private readonly source: BlendSource,
    private readonly model: BlendSource,
    rig: SourceRig,
    { meshes }: SourceModel,
  ) {
    const targets = sampleTargets(rig, source, reader.settings.export.morphs);
    const names = new Map(source.inspection.objects.map(({ id, name }) => [id, name]));
    const named = (id: string): string => names.get(id) ?? id;
    this.#targets = new Digested(targets);
    this.channels = new Digested({
      bones: targets.bones,
      objects: targets.objects.map(named),
      morphs: targets.morphs.map(([id, morph]): [string, string] => [named(id), morph]),
    });
    // Only the model file's meshes have a fingerprint. For any other file with meshes, the whole file is digested.
    const { file, objects } = source;
    const hasOwnMeshes = file.document.path !== model.file.document.path && objects.some(({ isEmpty }) => !isEmpty);
    this.meshesDigest = digestOf([meshes, hasOwnMeshes && file.keyInputs]);
  }

  /** The key holds fingerprints in place of the file, so that a save remakes only the clips that it changed. */
  sample(clip: FoundClip, name: string, frames: readonly number[]): Step<SampleReport> {
    const { reader } = this;
    const { file, members, inspection } = this.source;
    const targets = this.#targets;
    const sampling = this.sampling(clip, frames);
    const sampledObjects = inspection.objects.filter(({ id }) => targets.value.objects.includes(id));
    const fingerprints = [inspection.motion, ...sampledObjects.flatMap(({ placement }) => placement ?? [])];
    const isSure = !fingerprints.some(({ unsure }) => unsure) && !reader.project.scripts;
    return {
      kind: "poses",
      subject: name,
      bulky: true,
      inputs: {
        "its keys": [clip.take.kind, clip.recipe],
        "its range or rate": digestOf(frames),
        "the rig": [fingerprints.map(({ digest }) => digest), members.origin],
        "a file that the rig follows": file.keyInputs[LINKED_FILES],
        "the file (it has a part that cannot be compared)": isSure ? null : file.keyInputs,
        "a value that it does not key": sampling.take.held,
        "the choice of bones": targets,
        Blender: file.keyInputs.Blender,
      },
      make: (key) => {
        this.lastSampled = clip;
        return runBulkyJob(reader, file, { kind: "sample", ...sampling }, { clip: name, key });
      },
    };
  }

  /** The fields of the job that samples the clip. */
  sampling(clip: FoundClip, frames: readonly number[]): Playing & SampleTargets {
    return { ...this.#playing(clip, frames), ...this.#targets.value };
  }

  async deform(clip: FoundClip, { name, clipFrames, frames, meshNames }: DeformRequest): Promise<Float32Array[][]> {
    const { reader, source } = this;
    const { file } = await withLinkedFiles(reader, source.file, shapingFilesOf(this.model.inspection.model));
    const job = {
      ...this.#playing(clip, clipFrames),
      frames: [...frames],
      meshes: meshNames.flatMap((mesh) => source.objects.find((object) => object.name === mesh)?.id ?? []),
      modifiers: reader.settings.export.modifiers,
    };
    const { meta, payload } = await runJob(reader, file, { kind: "skin", ...job }, { clip: name });
    const positions = new Float32Array(new Uint8Array(payload).buffer);
    let end = 0;
    const next = (vertexCount: number): Float32Array => {
      end += vertexCount * 3;
      return positions.subarray(end - vertexCount * 3, end);
    };
    return meta.vertexCounts.map((counts) => counts.map(next));
  }

  #playing(clip: FoundClip, frames: readonly number[]): Playing {
    const take = { ...clip.take, held: heldValues(this.reader.settings.unkeyed, clip) };
    return { members: this.source.members, take, frames: [...frames], probeFrame: frames[frames.length >> 1] };
  }
}

/** The parts of the rig that a file has. Objects are matched by name, since an object's id depends on its library. */
function sampleTargets(rig: SourceRig, { inspection, armature }: BlendSource, withMorphs: boolean): SampleTargets {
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

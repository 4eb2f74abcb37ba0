import type { LiveValue, Playing, SampleTargets } from "../../../blender/jobs.js";
import { digestOf } from "../../../cache/digest.js";
import type { Step } from "../../../cache/step.js";
import { Digested } from "../../../cache/step-inputs.js";
import type { Deform, Deformed, DeformRequest } from "../common/deformed.js";
import type { ColorProbes, SampleChannels, SampleReport, SourceModel, SourceRig } from "../common/source.js";
import type { SourceReader } from "../common/source-request.js";
import type { FoundClip } from "./found-clip.js";
import { isSimulated } from "./hazards.js";
import { heldValues } from "./held-values.js";
import { LINKED_FILES, withLinkedFiles } from "./linked-files.js";
import { shapingFilesOf, WHOLE_FILE } from "./model-parts.js";
import type { BlendSource } from "./open-sources.js";
import { valueKey } from "./plan-properties.js";
import { runBulkyJob, runJob } from "./run-job.js";

/** Has Blender play the clips of one file. */
export class ClipPlayer {
  readonly channels: Digested<SampleChannels>;
  /** The model's meshes that this file has too, and has no older copy of. */
  readonly meshNames: string[];
  /** The clip that Blender was last asked to sample. */
  lastSampled?: FoundClip;
  readonly targets: Digested<SampleTargets>;
  /** What the poses of all the file's clips depend on, under the labels that `--explain` shows. */
  readonly rigInputs: Record<string, unknown>;
  /** Stands for that, and for the meshes. */
  readonly meshesDigest: string;

  constructor(
    private readonly reader: SourceReader,
    private readonly source: BlendSource,
    private readonly model: BlendSource,
    { rig, values }: { rig: SourceRig; values: LiveValue[] },
    { meshes }: SourceModel,
  ) {
    const parts = sampledParts(rig, source, reader.settings.export.morphs);
    const targets = { ...parts, values, carriers: carriersOf(parts.bones, model) };
    const names = new Map(source.inspection.objects.map(({ id, name }) => [id, name]));
    const named = (id: string): string => names.get(id) ?? id;
    this.targets = new Digested(targets);
    this.channels = new Digested({
      bones: targets.bones,
      objects: targets.objects.map(named),
      morphs: targets.morphs.map(([id, morph]): [string, string] => [named(id), morph]),
    });
    const shapes = new Map(model.inspection.objects.map(({ name, shape }) => [name, shape]));
    const { file, objects, members, inspection } = source;
    this.meshNames = inspection.objects.flatMap(({ name, shape }) =>
      shape === null || shape === shapes.get(name) ? name : [],
    );

    const sampledObjects = inspection.objects.filter(({ id }) => targets.objects.includes(id));
    const fingerprints = [inspection.motion, ...sampledObjects.flatMap(({ placement }) => placement ?? [])];
    // No fingerprint covers a value that only another file animates.
    const own = new Set(inspection.values.map(valueKey));
    const areValuesCovered = values.every((value) => own.has(valueKey(value)));
    const isSure = !fingerprints.some(({ unsure }) => unsure) && !reader.project.scripts && areValuesCovered;
    this.rigInputs = {
      "the rig": [fingerprints.map(({ digest }) => digest), members.origin],
      "a file that the rig follows": file.keyInputs[LINKED_FILES],
      [WHOLE_FILE]: isSure ? null : file.keyInputs,
      Blender: file.keyInputs.Blender,
    };
    // Only the model file's meshes have a fingerprint. For any other file with meshes, the whole file is digested.
    const hasOwnMeshes = file.document.path !== model.file.document.path && objects.some(({ isEmpty }) => !isEmpty);
    // Nor does any fingerprint cover a simulation, or what it collides with.
    const simulates = inspection.objects.some((object) => isSimulated(object, reader.settings.export));
    this.meshesDigest = digestOf([this.rigInputs, meshes, (hasOwnMeshes || simulates) && file.keyInputs]);
  }

  /** The key holds fingerprints in place of the file, so that a save remakes only the clips that it changed. */
  sample(clip: FoundClip, name: string, frames: readonly number[]): Step<SampleReport> {
    const { reader, source } = this;
    const sampling = this.sampling(clip, frames);
    return {
      kind: "poses",
      subject: name,
      bulky: true,
      inputs: {
        "its keys": [clip.take.kind, clip.recipe],
        "its range or rate": digestOf(frames),
        "a value that it does not key": sampling.take.held,
        "the choice of bones": this.targets,
        ...this.rigInputs,
      },
      make: (key) => {
        this.lastSampled = clip;
        return runBulkyJob(reader, source.file, { kind: "sample", ...sampling }, { clip: name, key });
      },
    };
  }

  /** The fields of the job that samples the clip. */
  sampling(clip: FoundClip, frames: readonly number[]): Playing & SampleTargets {
    return { ...this.playing(clip, frames), ...this.targets.value };
  }

  deformer(clip: FoundClip): Digested<Deform> {
    const held = heldValues(this.reader.settings.unkeyed, clip);
    const digest = digestOf([this.meshesDigest, clip.take.kind, clip.recipe, held]);
    return new Digested<Deform>(
      (request, name) => this.deform(this.playing(clip, request.clipFrames), name, request),
      digest,
    );
  }

  async deform(
    playing: Playing,
    name: string,
    { clipFrames, frames, meshNames, bendyBones, simulation }: DeformRequest,
  ): Promise<Deformed> {
    const { reader, source } = this;
    const { file } = await withLinkedFiles(reader, source.file, shapingFilesOf(this.model.inspection.model));
    const job = {
      ...playing,
      frames: [...frames],
      meshes: meshNames.map((mesh) => this.#idOf(mesh)),
      modifiers: reader.settings.export.modifiers,
      morphs: reader.settings.export.morphs,
      bendyBones: bendyBones.filter((bone) => source.armature.bones.includes(bone)),
      simulation: simulation ? { ...simulation, first: clipFrames[0], last: clipFrames[clipFrames.length - 1] } : null,
    };
    const { meta, payload } = await runJob(reader, file, { kind: "skin", ...job }, { clip: name });
    const segmentCounts = bendyBones.map((bone) => meta.segmentCounts[job.bendyBones.indexOf(bone)] ?? 0);
    // The copy starts at a multiple of 4, as floats must.
    return { meta: { ...meta, segmentCounts }, payload: new Uint8Array(payload) };
  }

  async probeColors(playing: Playing, name: string, probes: readonly ColorProbes[]): Promise<Float32Array> {
    const { reader, source } = this;
    const { model } = this.model.inspection;
    const images = model?.images.flatMap(({ isUsed, content }) => (isUsed ? content.shapingFiles : [])) ?? [];
    const { file } = await withLinkedFiles(reader, source.file, [...shapingFilesOf(model), ...images]);
    const { modifiers, morphs } = reader.settings.export;
    const job = {
      ...playing,
      options: { modifiers, morphs },
      probes: probes.map(({ mesh, corners }) => ({ object: this.#idOf(mesh), corners })),
    };
    const { payload } = await runJob(reader, file, { kind: "colors", ...job }, { clip: name });
    return new Float32Array(new Uint8Array(payload).buffer);
  }

  #idOf(mesh: string): string {
    return this.source.objects.filter(({ name }) => name === mesh)[0].id;
  }

  playing(clip: FoundClip, frames: readonly number[]): Playing {
    const take = { ...clip.take, held: heldValues(this.reader.settings.unkeyed, clip) };
    return { members: this.source.members, take, frames: [...frames], probeFrame: frames[frames.length >> 1] };
  }
}

/** The parts of the rig that a file has. Objects are matched by name, since an object's id depends on its library. */
function sampledParts(
  rig: SourceRig,
  { inspection, armature }: BlendSource,
  withMorphs: boolean,
): Omit<SampleTargets, "values" | "carriers"> {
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

/** Only the model's weights say which bone carries another, and an animation file may not have the meshes. */
function carriersOf(sampled: readonly string[], { inspection }: BlendSource): Record<string, string> {
  const carried = inspection.bones.flatMap(({ name, carrier }) => (carrier === null ? [] : [[name, carrier]]));
  return Object.fromEntries(carried.filter((pair) => sampled.includes(pair[0])));
}

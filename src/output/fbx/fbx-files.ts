import type { Installation } from "../../blender/installations.js";
import { sha256 } from "../../cache/digest.js";
import { defineStep, type Step } from "../../cache/step.js";
import { Digested } from "../../cache/step-inputs.js";
import type { EncodedClip } from "../../clip/track.js";
import { mapInOrder } from "../../concurrency/in-order.js";
import type { FbxSettings } from "../../config/fbx-schema.js";
import { placed } from "../../diagnostics/failure.js";
import type { FbxEngine } from "../../format/manifest.js";
import { isWorn } from "../../format/wardrobe.js";
import { type Profile, packerFor } from "../../gltf/packers.js";
import { type AnalysedClip, restingRig } from "../../pipeline/bundle/bundle-base.js";
import type { BundleInputs } from "../../pipeline/bundle/bundle-inputs.js";
import type { BundleParts } from "../../pipeline/bundle/bundle-parts.js";
import type { PackedModel } from "../../pipeline/bundle/model-steps.js";
import type { Planned } from "../../pipeline/bundle/open-bundle.js";
import type { SourceTools } from "../../pipeline/sources/common/source-request.js";
import type { FbxRelease, Made, NamedFile } from "../publish/publisher.js";
import { ENGINE_SPACES } from "./engine-space.js";
import { carriedProperties } from "./fbx-properties.js";
import { clipScene, type FbxCharacter, modelScene } from "./fbx-scene.js";
import { fbxNames } from "./file-names.js";
import type { Travel } from "./motion-root.js";

// Enough files to keep every Blender busy, and few enough that their scenes fit in memory.
const FILES_AT_ONCE = 64;
const ANY_RELEASE = 0;

interface FbxTools extends Pick<SourceTools, "cache" | "blenders" | "signal"> {
  /** The name of the model's file, for the message if a job fails. */
  file: string;
}

interface FileInputs {
  character: Digested<FbxCharacter>;
  blender: Digested<Installation>;
}

const FILE_LABELS = { character: "the skeleton, a value at rest, the settings or the rate", blender: "Blender" };

const meshStep = defineStep<FileInputs & { id: string; model: PackedModel }, null, FbxTools>({
  kind: "FBX mesh",
  bulky: true,
  labels: { ...FILE_LABELS, id: "the model", model: "the model" },
  async make({ character: { value: character }, blender, id, model }, { blenders, signal, file }, key) {
    // glTF-Transform is slow to load, and most builds do not touch the model.
    const { readModel } = await import("./read-model.js");
    const scene = modelScene(character, id, await readModel(model.value, character));
    return placed({ file }, blenders.writeFbx(blender.value, scene, { key, signal }));
  },
});

const clipStep = defineStep<
  FileInputs & { clip: string; tracks: Digested<EncodedClip>; travel: Travel[]; profile: Profile },
  null,
  FbxTools
>({
  kind: "FBX clip",
  bulky: true,
  labels: { ...FILE_LABELS, clip: "its keys", tracks: "its keys", travel: "its keys", profile: "its keys" },
  async make({ character, blender, clip, tracks, travel, profile }, { blenders, signal, file }, key) {
    const scene = clipScene(character.value, clip, tracks.value, travel, await packerFor(profile));
    return placed({ file, clip }, blenders.writeFbx(blender.value, scene, { key, signal }));
  },
});

interface ListInputs {
  bundle: BundleInputs;
  engine: FbxEngine;
  rootMotion: boolean;
  blender: Digested<Installation>;
}

/** The cache keeps only each file's hash and size. The files themselves are passed to `keep`. */
const listStep = defineStep<ListInputs, Made[], FbxTools & { parts: BundleParts; keep(files: Made[]): void }>({
  kind: "list of FBX files",
  labels: { bundle: "the bundle", engine: "the engine", rootMotion: "a setting", blender: "Blender" },
  async make(inputs, tools) {
    const files = await makeFiles(inputs, tools);
    tools.keep(files);
    return { meta: files.map(({ content: _, ...figures }) => figures) };
  },
});

/** A character's FBX files, with their contents unless `arePublished` says that all are in place. */
export async function fbxFiles(
  { source, parts }: Planned,
  settings: FbxSettings,
  tools: Omit<FbxTools, "file">,
  arePublished: (release: FbxRelease) => Promise<boolean>,
): Promise<FbxRelease> {
  const { engine, rootMotion } = settings;
  const clips = parts.inputs.clips.map(({ name }) => name);
  const names = fbxNames(settings, parts.inputs.options.id, clips);
  const release = ([mesh, ...others]: Made[]): FbxRelease => ({
    engine,
    mesh: { ...mesh, name: names.mesh },
    clips: others.map((file, index): [string, NamedFile] => [clips[index], { ...file, name: names.clips[index] }]),
  });

  let made: Made[] | undefined;
  const keep = (files: Made[]): void => {
    made = files;
  };
  const blender = source.blender ?? (await tools.blenders.choose(ANY_RELEASE, []));
  const inputs = { bundle: parts.inputs, engine, rootMotion, blender: new Digested(blender, blender.identity) };
  const allTools = { ...tools, file: source.files[0].name, parts, keep };
  const { meta: listed } = await tools.cache.run(listStep(undefined, inputs, allTools));
  if (!made && (await arePublished(release(listed)))) return release(listed);
  return release(made ?? (await makeFiles(inputs, allTools)));
}

/** Makes the mesh's file, and then a file for each clip. */
async function makeFiles(
  { bundle, engine, rootMotion, blender }: ListInputs,
  tools: FbxTools & { parts: BundleParts },
): Promise<Made[]> {
  const { id, fps, profile, textures } = bundle.options;
  const base = await tools.parts.base();
  // The engines read neither KTX2 nor WebP from an FBX file, and compress textures themselves.
  const model = await tools.parts.packedModel(base, "standard", {
    textures: textures && { ...textures, format: undefined },
  });
  const { nodes, morphs, properties } = restingRig(base).value;
  const meshes = base.binding.meshes
    .map(({ name }, index) => ({ name, node: model.value.meshes[index].node }))
    .filter(({ name }) => isWorn(name, bundle.options.costumes));
  const character = new Digested<FbxCharacter>({
    rig: { nodes: nodes.map(({ kind }) => ({ kind })), morphs: morphs.map(({ reach: _, ...morph }) => morph) },
    skeleton: base.skeleton.value,
    meshes,
    properties: carriedProperties(
      properties,
      meshes.map(({ name }) => name),
    ),
    hasMotionRoot: rootMotion,
    fps,
    space: ENGINE_SPACES[engine],
  });

  // An additive clip is written as whole poses, because both engines work out the differences themselves.
  const stepFor = async (clip?: AnalysedClip): Promise<Step<null>> =>
    clip
      ? clipStep(
          clip.name,
          {
            character,
            blender,
            clip: clip.name,
            tracks: await tools.parts.wholeTracks(base, clip),
            travel: (rootMotion && clip.analysis.baked.rootMotion?.keys) || [],
            profile,
          },
          tools,
        )
      : meshStep(undefined, { character, blender, id, model }, tools);
  return mapInOrder([undefined, ...base.clips], FILES_AT_ONCE, async (clip) => {
    const { payload } = await tools.cache.run(await stepFor(clip));
    return { sha256: sha256(payload), bytes: payload.length, content: payload };
  });
}

import type { FbxScene } from "../../blender/fbx-job.js";
import { sha256 } from "../../cache/digest.js";
import type { Step } from "../../cache/step-cache.js";
import { inOrder } from "../../concurrency/in-order.js";
import type { FbxSettings } from "../../config/fbx-schema.js";
import type { FbxEngine } from "../../format/manifest.js";
import { packerFor } from "../../gltf/packers.js";
import type { Bundler } from "../../pipeline/bundle/bundler.js";
import type { Plan } from "../../pipeline/plan/plan.js";
import { type Context, placed } from "../../pipeline/sources/blend/context.js";
import type { FbxRelease, Made, NamedFile } from "../publish/publisher.js";
import { ENGINE_SPACES } from "./engine-space.js";
import { clipScene, type FbxCharacter, modelScene } from "./fbx-scene.js";
import { fbxNames } from "./file-names.js";

// Enough to keep every Blender busy, and few enough that their scenes fit in memory.
const FILES_AT_ONCE = 64;

/** A character's FBX files, with their contents unless `arePublished` says that all are in place. */
export async function fbxFiles(
  context: Context,
  { plan, bundler }: { plan: Plan; bundler: Bundler },
  settings: FbxSettings,
  arePublished: (release: FbxRelease) => Promise<boolean>,
): Promise<FbxRelease> {
  const { engine } = settings;
  const clips = bundler.clips.map(({ clip }) => clip.name);
  const names = fbxNames(settings, context.character.id, clips);
  const release = ([mesh, ...others]: Made[]): FbxRelease => ({
    engine,
    mesh: { ...mesh, name: names.mesh },
    clips: others.map((file, index): [string, NamedFile] => [clips[index], { ...file, name: names.clips[index] }]),
  });

  let made: Made[] | undefined;
  const { meta: listed } = await context.steps.run<Made[]>({
    kind: "list of FBX files",
    inputs: { "the bundle": bundler.key, "the engine": engine, Blender: plan.sources.model.file.keyInputs.Blender },
    async make() {
      made = await makeFiles(context, plan, bundler, engine);
      return { meta: made.map(({ content: _, ...figures }) => figures) };
    },
  });
  if (!made && (await arePublished(release(listed)))) return release(listed);
  return release(made ?? (await makeFiles(context, plan, bundler, engine)));
}

/** The mesh, then each clip. */
async function makeFiles(context: Context, plan: Plan, bundler: Bundler, engine: FbxEngine): Promise<Made[]> {
  const { steps, project, character, blenders, signal } = context;
  const { blender, keyInputs, name: file } = plan.sources.model.file;
  const { rig, skeleton, binding, model } = await bundler.frame("standard");
  const meshes = binding.meshes.map(({ name }, index) => ({ name, node: model.meshes[index].node }));
  const figure: FbxCharacter = {
    rig: rig.value,
    skeleton: skeleton.value,
    meshes,
    fps: plan.fps,
    space: ENGINE_SPACES[engine],
  };
  const packer = await packerFor(project.profile);

  const write = async (inputs: Step<null>["inputs"], scene: () => Promise<FbxScene>, clip?: string): Promise<Made> => {
    const { payload } = await steps.run<null>({
      kind: clip === undefined ? "FBX mesh" : "FBX clip",
      subject: clip,
      bulky: true,
      inputs: {
        ...inputs,
        "the skeleton": skeleton.digest,
        "the list of meshes or morphs": [
          meshes,
          rig.value.morphs.map(({ object, name, rest }) => [object, name, rest]),
        ],
        "the engine or rate": [engine, plan.fps],
        Blender: keyInputs.Blender,
      },
      make: async (key) => placed({ file, clip }, blenders.writeFbx(blender, await scene(), { key, signal })),
    });
    return { sha256: sha256(payload), bytes: payload.length, content: payload };
  };
  const writeMesh = () =>
    write({ "the model": [character.id, model.digest] }, async () => {
      // glTF-Transform is slow to load, and most builds do not touch the model.
      const { readModel } = await import("./read-model.js");
      return modelScene(figure, character.id, await readModel(model, figure));
    });
  // An additive clip is written whole, because both engines take the difference themselves.
  const clipWriters = bundler.clips.map((clipSteps) => async () => {
    const { name } = clipSteps.clip;
    const { value, digest } = await clipSteps.reduced(rig, skeleton, project.profile);
    return write({ "its keys": [name, digest] }, async () => clipScene(figure, name, value, packer), name);
  });

  const writers = [writeMesh, ...clipWriters];
  const files: Made[] = [];
  for (let start = 0; start < writers.length; start += FILES_AT_ONCE)
    files.push(...(await inOrder(writers.slice(start, start + FILES_AT_ONCE).map((writer) => writer()))));
  return files;
}

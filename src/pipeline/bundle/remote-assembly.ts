/** Has a farm's worker add the clips to the model, so that this process reads no clip and sends no mesh or texture. */

import { defineStep, type Step } from "../../cache/step.js";
import type { StepCache } from "../../cache/step-cache.js";
import type { Digested } from "../../cache/step-inputs.js";
import type { Rig } from "../../clip/rig.js";
import type { Skeleton } from "../../clip/skeleton.js";
import { readGlb, writeGlb } from "../../format/glb.js";
import type { GltfJson } from "../../format/gltf-json.js";
import { packNames } from "../../gltf/assemble.js";
import type { Profile } from "../../gltf/packers.js";
import type { AssembledClips, AssemblyTask } from "./assembly-work.js";
import { cachedInput, type Workers } from "./clip-runner.js";
import type { PackedModel } from "./model-steps.js";
import type { StoredClip } from "./stored-clip.js";

interface AssemblyInputs {
  model: PackedModel;
  rig: Digested<Rig>;
  skeleton: Digested<Skeleton>;
  clips: { name: string; additive: boolean; pack?: string; tracks: Digested<Step<StoredClip>> }[];
  profile: Profile;
}

interface AssemblyTools {
  cache: StepCache;
  workers: Workers;
}

const assemblyStep = defineStep<AssemblyInputs, AssembledClips, AssemblyTools>({
  kind: "assembled clips",
  bulky: true,
  labels: { model: "the model", rig: "the model", skeleton: "the model", clips: "a clip", profile: "a setting" },
  make({ model, rig, skeleton, clips, profile }, { cache, workers }, key) {
    const { json, binary } = readGlb<GltfJson>(model.value.glb);
    const inputs = clips.map((clip) => cachedInput(cache, clip.tracks.value));
    const work: AssemblyTask = {
      json,
      binaryBytes: binary.length,
      morphNodes: model.value.morphNodes,
      rig: rig.value,
      skeleton: skeleton.value,
      clips: clips.map((clip, index) => ({ ...clip, tracks: inputs[index].key })),
      profile,
    };
    return workers.perform({ kind: "assembly", common: null, work, inputs, key });
  },
});

/** Returns the .glb, the packs, and the error of each clip. */
export async function assembleRemotely(inputs: AssemblyInputs, tools: AssemblyTools) {
  const { meta, payload } = await tools.cache.run(assemblyStep(undefined, inputs, tools));
  let end = 0;
  const parts = meta.lengths.map((length) => {
    end += length;
    return payload.subarray(end - length, end);
  });
  const packs = parts.splice(0, packNames(inputs.clips).length);
  const [json, ...keys] = parts;
  const { binary } = readGlb(inputs.model.value.glb);
  return { glb: writeGlb(new TextDecoder().decode(json), [binary, ...keys]), packs, errors: meta.errors };
}

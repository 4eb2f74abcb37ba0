/** Has a farm's worker add the clips to the model, so that this process reads no clip and sends no mesh or texture. */

import { defineStep, type Step } from "../../cache/step.js";
import type { StepCache } from "../../cache/step-cache.js";
import type { Digested } from "../../cache/step-inputs.js";
import type { Content } from "../../cache/store.js";
import type { Rig } from "../../clip/rig.js";
import type { Skeleton } from "../../clip/skeleton.js";
import { readGlb, writeGlb } from "../../format/glb.js";
import type { GltfJson } from "../../format/gltf-json.js";
import type { Profile } from "../../gltf/packers.js";
import type { AssembledClips } from "./assembly-work.js";
import { type AssemblyJob, cachedInput } from "./clip-runner.js";
import type { PackedModel } from "./model-steps.js";
import type { StoredClip } from "./stored-clip.js";

export type DelegateAssembly = (job: Omit<AssemblyJob, "signal">) => Promise<Content<AssembledClips>>;

interface AssemblyInputs {
  model: PackedModel;
  rig: Digested<Rig>;
  skeleton: Digested<Skeleton>;
  clips: { name: string; additive: boolean; tracks: Digested<Step<StoredClip>> }[];
  profile: Profile;
}

interface AssemblyTools {
  cache: StepCache;
  delegate: DelegateAssembly;
}

const assemblyStep = defineStep<AssemblyInputs, AssembledClips, AssemblyTools>({
  kind: "assembled clips",
  bulky: true,
  labels: { model: "the model", rig: "the model", skeleton: "the model", clips: "a clip", profile: "a setting" },
  make({ model, rig, skeleton, clips, profile }, { cache, delegate }, key) {
    const { json, binary } = readGlb<GltfJson>(model.value.glb);
    const tracks = clips.map((clip) => cachedInput(cache, clip.tracks.value));
    const task = {
      json,
      binaryBytes: binary.length,
      morphNodes: model.value.morphNodes,
      rig: rig.value,
      skeleton: skeleton.value,
      clips: clips.map(({ name, additive }, index) => ({ name, additive, tracks: tracks[index].key })),
      profile,
    };
    return delegate({ task, tracks, key });
  },
});

/** Returns the .glb, and the error of each clip. */
export async function assembleRemotely(inputs: AssemblyInputs, tools: AssemblyTools) {
  const { meta, payload } = await tools.cache.run(assemblyStep(undefined, inputs, tools));
  let end = 0;
  const [json, ...keys] = meta.lengths.map((length) => {
    end += length;
    return payload.subarray(end - length, end);
  });
  const { binary } = readGlb(inputs.model.value.glb);
  return { glb: writeGlb(new TextDecoder().decode(json), [binary, ...keys]), errors: meta.errors };
}

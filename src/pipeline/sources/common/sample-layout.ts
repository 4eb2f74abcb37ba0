import type { Rig } from "../../../clip/rig.js";
import type { SampleLayout } from "../../../passes/to-game-space.js";
import type { SampleChannels } from "./source.js";

// A file's clips share their channels, and each step of each clip asks for the layout.
const lastLayouts = new WeakMap<SampleChannels, { rig: Rig; layout: SampleLayout }>();

/** Finds each of the rig's parts among the samples. */
export function layoutOf(rig: Rig, channels: SampleChannels): SampleLayout {
  const last = lastLayouts.get(channels);
  const layout = last?.rig === rig ? last.layout : findLayout(rig, channels);
  lastLayouts.set(channels, { rig, layout });
  return layout;
}

function findLayout(rig: Rig, { bones, objects, morphs }: SampleChannels): SampleLayout {
  const slots = ["armature:", ...bones.map((name) => `bone:${name}`), ...objects.map((name) => `object:${name}`)];
  const slotOf = new Map(slots.map((slot, index) => [slot, index]));
  return {
    matricesPerPose: slots.length,
    weightsPerPose: morphs.length,
    nodeSlots: rig.nodes.map(({ kind, name }) => (kind === "armature" ? 0 : (slotOf.get(`${kind}:${name}`) ?? -1))),
    morphSlots: rig.morphs.map(({ object, name, follows = object }) =>
      morphs.findIndex(([owner, morph]) => owner === follows && morph === name),
    ),
  };
}

export function floatsOf({ payload }: { payload: Uint8Array }): Float32Array {
  return new Float32Array(payload.buffer, payload.byteOffset, payload.length / 4);
}

import type { AnimationJson } from "../format/gltf-json.js";
import type { KeyBuffers } from "./key-buffers.js";
import type { Channel } from "./property-channels.js";

/** Channels with the same keys share a sampler. */
export function animationOf(name: string, own: readonly Channel[], buffers: KeyBuffers): AnimationJson {
  const samplers: AnimationJson["samplers"] = [];
  const samplerOf = new Map<number, number>();
  const channels = own.map(({ target, keys }) => {
    const input = buffers.times(keys.seconds);
    const output = buffers.values(keys);
    const key = (input * 2 ** 26 + output) * 2 + Number(keys.stepped);
    const sampler =
      samplerOf.get(key) ?? samplers.push({ input, output, interpolation: keys.stepped ? "STEP" : undefined }) - 1;
    samplerOf.set(key, sampler);
    return { sampler, target };
  });
  return { name, channels, samplers };
}

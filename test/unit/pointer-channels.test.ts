import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readGlb, writeGlb } from "../../src/format/glb.js";
import type { GltfJson } from "../../src/format/gltf-json.js";
import { BundlePlayer } from "../../src/gltf/bundle-player.js";
import { Bundle } from "../../src/runtime/bundle.js";
import { STORED } from "../support/stored.js";

/** Each clip starts with one more channel, which has no node. Its values are those of a list of key times. */
function withPointerChannels(glb: Uint8Array): Uint8Array {
  const { json, binary } = readGlb<GltfJson>(glb);
  const extensions = { KHR_animation_pointer: { pointer: "/materials/0/pbrMetallicRoughness/roughnessFactor" } };
  json.extensionsUsed = [...(json.extensionsUsed ?? []), ...Object.keys(extensions)];
  for (const { channels, samplers } of json.animations ?? []) {
    const [{ input }] = samplers;
    channels.unshift({ sampler: samplers.push({ input, output: input }) - 1, target: { path: "pointer", extensions } });
  }
  return writeGlb(JSON.stringify(json), [binary]);
}

test("the runtime and the bundle player pass over a channel that has no node", async () => {
  const stored = new Uint8Array(readFileSync(join(STORED, "standard/hero/hero.glb")));
  const read = async (glb: Uint8Array) => {
    const [bundle, player] = [new Bundle(glb, "hero.glb"), await BundlePlayer.open(glb)];
    const { layout, channelsId } = bundle;
    return { layout, channelsId, clip: bundle.clip("Walk", false), pose: player.pose("Walk", 0.1) };
  };
  const expected = await read(stored);
  expect(await read(withPointerChannels(stored))).toEqual(expected);
});

/** Reads a bundle's pointer channels and pictures with three.js and pngjs, and none of our code. */

import { PNG } from "pngjs";
import { expect } from "vitest";
import type { openBundle } from "./scenes.js";

type Bundle = Awaited<ReturnType<typeof openBundle>>;

export function pointersOf({ json }: Bundle, clip: string): string[] {
  const { channels } = json.animations.find(({ name }: { name: string }) => name === clip);
  return channels.flatMap(({ target }: { target: Pointing }) => target.extensions?.KHR_animation_pointer.pointer ?? []);
}

interface Pointing {
  extensions?: { KHR_animation_pointer: { pointer: string } };
}

/** The value on a game frame of the one channel whose pointer has this in it. */
export async function pointerAt(bundle: Bundle, clip: string, frame: number, part: string): Promise<number[]> {
  const { json, gltf, data } = bundle;
  const { channels, samplers } = json.animations.find(({ name }: { name: string }) => name === clip);
  const found = channels.filter(({ target }: { target: Pointing }) =>
    target.extensions?.KHR_animation_pointer.pointer.includes(part),
  );
  expect(found, pointersOf(bundle, clip).join()).toHaveLength(1);
  const { input, output, interpolation } = samplers[found[0].sampler];
  const [times, values] = await Promise.all([input, output].map((at) => gltf.parser.getDependency("accessor", at)));
  const seconds = (frame - 1) / data.fps;
  const key = Math.max(
    0,
    times.array.findLastIndex((time: number) => time <= seconds),
  );
  const next = interpolation === "STEP" ? key : Math.min(key + 1, times.count - 1);
  const share = next > key ? (seconds - times.array[key]) / (times.array[next] - times.array[key]) : 0;
  return Array.from(
    { length: values.itemSize },
    (_, k) => values.getComponent(key, k) * (1 - share) + values.getComponent(next, k) * share,
  );
}

/** The bytes of one of a material's textures at a place, where V runs up as in Blender. */
export function texelOf({ json, glb }: Bundle, texture: { index: number }, u: number, v: number): number[] {
  const { byteOffset = 0, byteLength } = json.bufferViews[json.images[json.textures[texture.index].source].bufferView];
  const start = 28 + glb.readUInt32LE(12) + byteOffset;
  const { width, height, data } = PNG.sync.read(glb.subarray(start, start + byteLength));
  return [...data.subarray((Math.floor((1 - v) * height) * width + Math.floor(u * width)) * 4).subarray(0, 4)];
}

/** The longest side of the box around a mesh, as three.js plays it with no extension. */
export function sizeOf(bundle: Bundle, clip: string, frame: number, mesh: string): number {
  const box = bundle.bounds(clip, frame, mesh);
  return Math.max(...[0, 1, 2].map((axis) => box[axis + 3] - box[axis]));
}

import { gzipSync } from "node:zlib";
import { NodeIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";
import { MeshoptDecoder, MeshoptEncoder } from "meshoptimizer";
import { describe, expect, test } from "vitest";
import { writeGlb } from "../../src/format/glb.js";
import { MESHOPT } from "../../src/format/gltf-json.js";
import { Partition } from "../../src/gltf/partition.js";
import { VertexBuffers } from "../../src/gltf/vertex-buffers.js";
import { seeded } from "../support/random.js";

await Promise.all([MeshoptEncoder.ready, MeshoptDecoder.ready]);
const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies({ "meshopt.decoder": MeshoptDecoder });

const COMPACT = { encoder: MeshoptEncoder, gridExponent: -14 };
const wave = Float32Array.from({ length: 3000 }, (_, at) => Math.sin(at * 0.013 + (at % 3)));
const onGrid = wave.map((value) => Math.round(value * 2 ** 14) / 2 ** 14 + 0);

/** Writes one accessor, and reads it back with another library. */
async function stored(add: (buffers: VertexBuffers) => number, compression?: typeof COMPACT) {
  const decoded = { byteLength: 0, extensions: { [MESHOPT]: { fallback: true } } };
  const json = {
    asset: { version: "2.0" },
    ...(compression && { extensionsUsed: [MESHOPT], extensionsRequired: [MESHOPT] }),
    buffers: [{ byteLength: 0 }, ...(compression ? [decoded] : [])],
    bufferViews: [],
    accessors: [],
    nodes: [],
  };
  const buffers = new VertexBuffers(json, compression);
  buffers.matrices(new Float32Array(16));
  const index = add(buffers);
  const binary = buffers.finish();
  const document = await io.readBinary(writeGlb(JSON.stringify(json), binary));
  return {
    values: document.getRoot().listAccessors()[index].getArray(),
    json: json.accessors[index],
    binary,
    ...json.buffers[0],
  };
}

test("compact positions read back the same, and take less room unless one is too far out for the grid", async () => {
  const storedAs = (values: Float32Array) =>
    stored((buffers) => buffers.attribute("POSITION", { values, width: 3 }), COMPACT);
  const [near, far] = [await storedAs(onGrid), await storedAs(onGrid.with(0, 600))];
  expect([near.values, far.values]).toEqual([onGrid, onGrid.with(0, 600)]);
  expect(near.byteLength).toBeLessThan(far.byteLength * 0.95);
});

test("compact values that recur far apart are left for gzip to find, and read back the same", async () => {
  const random = seeded(1);
  const points = Array.from({ length: 50 }, () => [random(), random(), random()]);
  const values = Float32Array.from(Array.from({ length: 2000 }, () => points[Math.floor(random() * 50)]).flat());
  const colors = await stored((buffers) => buffers.attribute("COLOR_0", { values, width: 3 }), COMPACT);
  const byMeshopt = MeshoptEncoder.encodeGltfBuffer(new Uint8Array(values.buffer), 2000, 12, "ATTRIBUTES");
  expect(colors.values).toEqual(values);
  expect(gzipSync(Buffer.concat(colors.binary)).length).toBeLessThan(gzipSync(byMeshopt).length / 2);
});

describe.each([
  ["standard", undefined],
  ["compact", COMPACT],
])("a %s morph reads back the same, with bounds that count its still vertices", (_, compression) => {
  test.each([
    [0, 10],
    [2, 10],
    [6, 10],
    [3, 70_000],
  ])("if it moves %i of %i vertices", async (moved, count) => {
    const rows = Uint32Array.from({ length: moved }, (_, at) => count - moved + at);
    const values = Float32Array.from({ length: moved * 3 }, (_, at) => [1, 2, -3][at % 3]);
    const morph = await stored((buffers) => buffers.morphAttribute("POSITION", { rows, values }, count), compression);
    const whole = new Float32Array(count * 3);
    whole.set(values, whole.length - values.length);
    expect(
      Buffer.from(morph.values.buffer, morph.values.byteOffset, whole.byteLength).equals(Buffer.from(whole.buffer)),
    ).toBe(true);
    expect(morph.json).toMatchObject(moved ? { min: [0, 0, -3], max: [1, 2, 0] } : { min: [0, 0, 0], max: [0, 0, 0] });
  });
});

test.each([1, 2, 3, 4, 5])("a partition groups items as comparing their whole rows does (seed %i)", (seed) => {
  const random = seeded(seed);
  const count = 1 + Math.floor(random() * 2000);
  const draw = (length: number) => Uint32Array.from({ length }, () => Math.floor(random() * 3));
  const start = draw(count);
  const histories = Array.from(start, String);
  const partition = new Partition(start);
  for (const [width, share] of [
    [2, 1],
    [1, 0.3],
    [3, 0.05],
    [1, 0],
    [1, 1],
  ]) {
    const items = Uint32Array.from(histories.keys()).filter(() => random() < share);
    const table = draw(items.length * width);
    partition.split(table, share < 1 ? items : undefined);
    for (const [row, item] of items.entries())
      histories[item] += ` ${share}:${table.slice(row * width, (row + 1) * width)}`;
  }
  expect([...partition.firstAlike()]).toEqual(histories.map((history) => histories.indexOf(history)));
});

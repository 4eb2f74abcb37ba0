import { gzipSync } from "node:zlib";
import { Document, NodeIO } from "@gltf-transform/core";
import { EXTMeshoptCompression } from "@gltf-transform/extensions";
import fc from "fast-check";
import { MeshoptDecoder, MeshoptEncoder } from "meshoptimizer";
import { expect, test } from "vitest";
import { withPositionsOnGrid } from "../../src/gltf/grid-views.js";

await Promise.all([MeshoptEncoder.ready, MeshoptDecoder.ready]);
const io = new NodeIO()
  .registerExtensions([EXTMeshoptCompression])
  .registerDependencies({ "meshopt.encoder": MeshoptEncoder, "meshopt.decoder": MeshoptDecoder });

const EXPONENT = -14;
const IMAGE = Uint8Array.of(1, 2, 3, 4, 5);
const wave = Float32Array.from({ length: 3000 }, (_, at) => Math.sin(at * 0.013 + (at % 3)));
const onGrid = wave.map((value) => Math.round(value / 2 ** EXPONENT) * 2 ** EXPONENT + 0);

function compressed(positions: Float32Array<ArrayBuffer>) {
  const document = new Document();
  const accessor = document.createAccessor().setBuffer(document.createBuffer()).setType("VEC3").setArray(positions);
  document.createMesh().addPrimitive(document.createPrimitive().setMode(0).setAttribute("POSITION", accessor));
  document.createTexture().setMimeType("image/png").setImage(IMAGE);
  const method = EXTMeshoptCompression.EncoderMethod.FILTER;
  document.createExtension(EXTMeshoptCompression).setRequired(true).setEncoderOptions({ method });
  return io.writeBinary(document);
}

test.each([
  ["on the grid shrink", onGrid, true],
  ["off the grid stay floats", wave, false],
  ["too far out for the filter stay floats", onGrid.with(0, 600), false],
])("positions %s, and read back the same", async (_, positions, shrinks) => {
  const before = await compressed(positions);
  const after = await withPositionsOnGrid(before, EXPONENT);
  const root = (await io.readBinary(after)).getRoot();
  expect(root.listAccessors()[0].getArray()).toEqual(positions);
  expect([...(root.listTextures()[0].getImage() ?? [])]).toEqual([...IMAGE]);
  expect(after.length < before.length * 0.95).toBe(shrinks);
});

test("values that recur far apart are left for gzip to find, and read back the same", async () => {
  const points = fc.sample(fc.integer({ min: 1, max: 2 ** 23 }), { seed: 1, numRuns: 150, unbiased: true });
  const picks = fc.sample(fc.nat(49), { seed: 2, numRuns: 2000, unbiased: true });
  const positions = Float32Array.from(
    picks.flatMap((pick) => points.slice(pick * 3, pick * 3 + 3)),
    (n) => n / 1e7,
  );
  const before = await compressed(positions);
  const after = await withPositionsOnGrid(before, EXPONENT);
  expect((await io.readBinary(after)).getRoot().listAccessors()[0].getArray()).toEqual(positions);
  expect(gzipSync(after).length).toBeLessThan(gzipSync(before).length / 2);
});

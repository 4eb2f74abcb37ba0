import { Document, NodeIO } from "@gltf-transform/core";
import { EXTMeshoptCompression } from "@gltf-transform/extensions";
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

import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { MeshoptEncoder } from "meshoptimizer";
import { IcosahedronGeometry } from "three";
import { expect, test } from "vitest";
import { orderForCompression } from "../../src/gltf/vertex-order.js";

await MeshoptEncoder.ready;

const trianglesOf = (corners: number[]) =>
  Array.from({ length: corners.length / 3 }, (_, at) => corners.slice(at * 3, at * 3 + 3).join()).sort();

test("any mesh keeps its triangles and their winding, and has one row for each vertex in use", () => {
  const coordinates = fc.array(fc.integer({ min: -1, max: 1 }), { minLength: 90, maxLength: 90 });
  const triangles = fc.array(fc.tuple(fc.nat(29), fc.nat(29), fc.nat(29)), { minLength: 1, maxLength: 40 });
  const property = fc.property(triangles, coordinates, fc.option(coordinates), (triangles, positions, normals) => {
    const corners = triangles.flat();
    const indices = Uint32Array.from(corners);
    const rows = orderForCompression(indices, MeshoptEncoder, positions, normals ?? undefined);
    expect(trianglesOf([...indices].map((row) => rows[row]))).toEqual(trianglesOf(corners));
    expect([...rows].sort()).toEqual([...new Set(corners)].sort());
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a flat-shaded ball's positions and indices are sent in far fewer bytes than in the order of first use", () => {
  const positions = Float32Array.from(new IcosahedronGeometry(1, 8).attributes.position.array, (value) =>
    Math.round(value * 2 ** 14),
  );
  const sent = (rows: number[], indices: Uint32Array) => {
    const points = Int32Array.from(rows.flatMap((row) => [...positions.subarray(row * 3, row * 3 + 3)]));
    const views = [
      MeshoptEncoder.encodeGltfBuffer(new Uint8Array(points.buffer), rows.length, 12, "ATTRIBUTES"),
      MeshoptEncoder.encodeGltfBuffer(new Uint8Array(indices.buffer), indices.length, 4, "TRIANGLES"),
    ];
    return gzipSync(Buffer.concat(views)).length;
  };
  const indices = Uint32Array.from({ length: positions.length / 3 }, (_, at) => at);
  const before = sent([...indices], indices);
  expect(sent([...orderForCompression(indices, MeshoptEncoder, positions)], indices)).toBeLessThan(before * 0.75);
});

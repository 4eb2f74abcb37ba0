/** Turns a file's mesh into the model's: in the rest pose, and with a corner for each use of a vertex. */

import type { MorphTarget, Surface } from "../../../clip/mesh.js";
import { determinant, length3 } from "../../../math/affine.js";
import { pickRows } from "../../../math/pick-rows.js";
import type { FileMesh, MeshPrimitive } from "./read-mesh.js";
import {
  addRows,
  blendedMatrices,
  morphedPositions,
  normalMatrices,
  transformPoints,
  transformRows,
} from "./skinning.js";

/** Mixes the morphs into the mesh. */
export function withoutMorphs(mesh: FileMesh, weights: readonly number[]): FileMesh {
  const changes = new Float32Array(mesh.positions.length);
  for (const [index, { vertices, normals }] of mesh.morphs.entries())
    addRows(changes, vertices, normals, weights[index]);
  const primitives = mapAttributes(mesh, ({ name, values }, first) =>
    name === "NORMAL" ? values.map((value, at) => value + changes[first * 3 + at]) : values,
  );
  return { ...mesh, positions: morphedPositions(mesh, weights), morphs: [], primitives };
}

/** Skins the mesh, and its morphs with it, by a matrix for each of its joints. */
export function posedMesh(mesh: FileMesh, matrices: readonly Float64Array[]): FileMesh {
  const blended = blendedMatrices(mesh, matrices);
  const forNormals = normalMatrices(blended);
  const mirrors = determinant(blended, 0) < 0;
  const primitives = mapAttributes(mesh, ({ name, width, values }, first) => {
    const rows = { vertexOf: (row: number) => first + row, width };
    if (name === "NORMAL") return transformRows(values, forNormals, rows);
    if (name !== "TANGENT") return values;
    return transformRows(values, blended, rows).map((value, at) => (mirrors && at % 4 === 3 ? -value : value));
  });
  const morphs = mesh.morphs.map(({ vertices, offsets, normals }) => {
    const rows = { vertexOf: (row: number) => vertices[row] };
    return {
      vertices,
      offsets: transformRows(offsets, blended, rows),
      normals: transformRows(normals, forNormals, rows),
    };
  });
  return {
    ...mesh,
    positions: transformPoints(mesh.positions, blended),
    morphs,
    primitives: mirrors ? primitives.map(turnedOver) : primitives,
  };
}

function turnedOver(primitive: MeshPrimitive): MeshPrimitive {
  return { ...primitive, indices: primitive.indices.toReversed() };
}

function mapAttributes(
  { primitives }: FileMesh,
  convert: (attribute: MeshPrimitive["attributes"][number], firstVertex: number) => Float32Array,
): MeshPrimitive[] {
  return primitives.map((primitive) => ({
    ...primitive,
    attributes: primitive.attributes.map((each) => ({ ...each, values: convert(each, primitive.firstVertex) })),
  }));
}

/** How far a weight of 1 moves a vertex. */
export function reachOf({ offsets }: FileMesh["morphs"][number]): number {
  let reach = 0;
  for (let at = 0; at < offsets.length; at += 3)
    reach = Math.max(reach, length3(offsets[at], offsets[at + 1], offsets[at + 2]));
  return reach;
}

export interface SurfaceOptions {
  extras?: object;
  withTangents: boolean;
  /** The file's index of each of the model's materials. */
  materials: readonly number[];
  swaps: readonly Swap[];
}

/** In the palette, one of the file's materials is shown in place of another. */
export interface Swap {
  palette: string;
  from: number;
  to: number;
}

export function surfaceOf(mesh: FileMesh, options: SurfaceOptions): Surface {
  const { extras, withTangents } = options;
  const cornerVertices = new Uint32Array(mesh.primitives.reduce((sum, { indices }) => sum + indices.length, 0));
  let cornerCount = 0;
  const primitives = mesh.primitives.map(({ json, indices, firstVertex, attributes }) => {
    const firstCorner = cornerCount;
    cornerCount += indices.length;
    cornerVertices.set(
      indices.map((row) => firstVertex + row),
      firstCorner,
    );
    return {
      json: withMaterials(json, options),
      corners: indices.map((_, at) => firstCorner + at),
      attributes: attributes
        .filter(({ name }) => withTangents || name !== "TANGENT")
        .map(({ name, width, values }) => ({
          name,
          width,
          read: (corners: Uint32Array) =>
            pickRows(
              values,
              width,
              corners.map((corner) => indices[corner - firstCorner]),
            ),
        })),
    };
  });
  const withNormals = mesh.morphs.some(({ normals }) => normals.some((value) => value !== 0));
  const morphs = mesh.morphs.map(({ vertices, offsets, normals: ofVertices }): MorphTarget => {
    const normals = { ofVertices, corners: new Uint32Array(), ofCorners: new Float32Array() };
    return { vertices, offsets, normals: withNormals ? normals : undefined };
  });
  return { json: extras ? { extras } : {}, cornerVertices, primitives, morphs };
}

function withMaterials(json: MeshPrimitive["json"], { materials, swaps }: SurfaceOptions): MeshPrimitive["json"] {
  const material = materials.indexOf(json.material ?? -1);
  const palettes = [
    ...Object.entries(json.palettes ?? {}),
    ...swaps.filter(({ from }) => from === json.material).map(({ palette, to }) => [palette, to] as const),
  ].flatMap(([palette, own]) => (materials.includes(own) ? [[palette, materials.indexOf(own)]] : []));
  return {
    ...json,
    material: material < 0 ? undefined : material,
    palettes: palettes.length > 0 ? Object.fromEntries(palettes) : undefined,
  };
}

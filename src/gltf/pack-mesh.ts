/** Turns a mesh's corners into glTF's vertices. Corners that are the same in every attribute and morph become one. */

import type { CornerAttribute, MorphTarget, Skinning, Surface, SurfacePrimitive } from "../clip/mesh.js";
import { isTriangles } from "../format/gltf-json.js";
import { pickRows } from "../math/pick-rows.js";
import { packMorph, type SparseVectors } from "./pack-morph.js";
import type { Encoder } from "./packers.js";
import { Partition } from "./partition.js";
import { type Column, type Placement, pickColumn, skinColumns, unitRange } from "./vertex-columns.js";
import { orderForCompression, sortIntoStrips } from "./vertex-order.js";

export interface MeshToPack {
  positions: Float32Array;
  surface: Surface;
  placement: Placement;
  skinning?: Skinning;
  /** Each rig node's index in the skin. */
  jointOf: readonly number[];
  /** Present for the compact profile. */
  encoder?: Encoder;
}

export interface PackedPrimitive extends Pick<SurfacePrimitive, "json"> {
  indices: Uint32Array;
  columns: [name: string, column: Column][];
  targets: [name: string, changes: SparseVectors][][];
  /** The source's vertex for each of the primitive's vertices. */
  vertices: Uint32Array;
  /** One of the source's corners for each of them. */
  corners: Uint32Array;
  /** The indices of each lower level of detail. */
  lods: Uint32Array[];
}

/** What the primitives of a mesh share. Its columns have a row for each of the source's vertices. */
interface PlacedVertices {
  columns: PackedPrimitive["columns"];
  morphs: MorphTarget[];
  alike: Partition;
}

export function packMesh(mesh: MeshToPack): PackedPrimitive[] {
  const { positions, surface, placement, skinning, jointOf } = mesh;
  const position: [string, Column] = ["POSITION", { values: placement.positions(positions), width: 3 }];
  const columns = [position, ...(skinning ? skinColumns(skinning, jointOf) : [])];
  const morphs = surface.morphs.map((morph) => ({ ...morph, offsets: placement.offsets(morph.offsets) }));

  const alike = new Partition(new Uint32Array(positions.length / 3));
  for (const [, { values }] of columns) alike.split(values);
  for (const { vertices, offsets, normals } of morphs) {
    alike.split(offsets, vertices);
    if (normals) alike.split(normals.ofVertices, vertices);
  }
  return surface.primitives.map((primitive) => packPrimitive(mesh, { columns, morphs, alike }, primitive));
}

function packPrimitive(mesh: MeshToPack, placed: PlacedVertices, primitive: SurfacePrimitive): PackedPrimitive {
  const { surface, placement, encoder } = mesh;
  const { cornerVertices } = surface;
  const indices = primitive.corners.slice();
  const { used: corners, places } = renumber(indices, cornerVertices.length);
  const own = cornerColumns(primitive.attributes, corners, placement);
  const normal = primitive.attributes.find(({ name }) => name === "NORMAL");

  const alike = new Partition(pickRows(placed.alike.classes, 1, pickRows(cornerVertices, 1, corners)));
  for (const [, { values }] of own) alike.split(values);
  for (const { normals } of placed.morphs) {
    if (!normals || !normal) continue;
    const inside = normals.corners.map((_, at) => at).filter((at) => places[normals.corners[at]] >= 0);
    const items = inside.map((at) => places[normals.corners[at]]);
    alike.split(pickRows(normals.ofCorners, 3, inside), items);
  }
  const firstAlike = alike.firstAlike();
  indices.set(pickRows(firstAlike, 1, indices));

  if (placement.mirrors && isTriangles(primitive.json)) turnOver(indices);
  let rows = renumber(indices, corners.length).used;
  if (encoder && isTriangles(primitive.json)) {
    const [[, positions]] = placed.columns;
    const points = pickColumn(positions, pickRows(cornerVertices, 1, pickRows(corners, 1, rows))).values;
    const normals = own.find(([name]) => name === "NORMAL")?.[1];
    rows = pickRows(
      rows,
      1,
      orderForCompression(indices, encoder, points, normals && pickColumn(normals, rows).values),
    );
  }

  const lods = (primitive.lods ?? []).map((level) => {
    const vertexOf = new Uint32Array(corners.length);
    for (const [vertex, row] of rows.entries()) vertexOf[row] = vertex;
    const own = level.map((corner) => vertexOf[firstAlike[places[corner]]]);
    if (encoder && own.length > 0) sortIntoStrips(own, encoder);
    return own;
  });

  const kept = pickRows(corners, 1, rows);
  const vertices = pickRows(cornerVertices, 1, kept);
  const [position, ...skin] = placed.columns.map(([name, column]): [string, Column] => [
    name,
    pickColumn(column, vertices),
  ]);
  const shape = { vertices, corners: kept, normals: normal?.read(kept), placement };
  return {
    json: primitive.json,
    indices,
    columns: [position, ...own.map(([name, column]): [string, Column] => [name, pickColumn(column, rows)]), ...skin],
    targets: placed.morphs.map(packMorph(shape, placed.alike.classes.length, cornerVertices.length)),
    vertices,
    corners: kept,
    lods,
  };
}

function cornerColumns(
  attributes: readonly CornerAttribute[],
  corners: Uint32Array,
  placement: Placement,
): PackedPrimitive["columns"] {
  const columns = new Map<string, Column>();
  for (const { name, width, read } of attributes) {
    const values = read(corners);
    if (name === "NORMAL") columns.set(name, { values: placement.normals(values), width });
    else if (name === "TANGENT") columns.set(name, { values: placement.tangents(values), width });
    else if (name.startsWith("TEXCOORD_")) columns.set(name, unitRange(values, width));
    else if (!name.startsWith("COLOR_")) columns.set(name, { values, width });
    else if (values.some((value) => value < 1)) columns.set(name, unitRange(values, width));
  }
  // White changes nothing, so it is left out. Numbered attributes may not have gaps.
  const followsGap = (name: string): boolean =>
    /^COLOR_[1-9]/.test(name) && !columns.has(`COLOR_${Number(name.slice("COLOR_".length)) - 1}`);
  for (const name of columns.keys()) if (followsGap(name)) columns.delete(name);
  return [...columns];
}

/**
 * Renumbers `indices`, which are below `count`, in the order of their first use. `used` is the old index for each new
 * one, and `places` is the new index for each old one, or -1.
 */
function renumber(indices: Uint32Array, count: number): { used: Uint32Array; places: Int32Array } {
  const places = new Int32Array(count).fill(-1);
  const used = new Uint32Array(Math.min(count, indices.length));
  let next = 0;
  for (let at = 0; at < indices.length; at++) {
    const old = indices[at];
    if (places[old] < 0) {
      used[next] = old;
      places[old] = next++;
    }
    indices[at] = places[old];
  }
  return { used: used.subarray(0, next), places };
}

function turnOver(triangles: Uint32Array): void {
  for (let at = 0; at < triangles.length; at += 3) {
    const first = triangles[at];
    triangles[at] = triangles[at + 1];
    triangles[at + 1] = first;
  }
}

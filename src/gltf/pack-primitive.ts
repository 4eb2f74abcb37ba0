import { type Accessor, type Document, type GLTF, type Primitive, TextureInfo } from "@gltf-transform/core";
import type { Skinning } from "../clip/mesh.js";
import type { Encoder } from "./packers.js";
import { type Placement, readFloats, skinColumns, unitRange } from "./vertex-columns.js";
import { type Column, firstAlike, pickRows } from "./vertex-table.js";

export interface PackOptions {
  placement: Placement;
  skinning?: Skinning;
  /** Each rig node's index in the skin. */
  jointOf: readonly number[];
  keepCustomAttributes: boolean;
  /** Present for the compact profile. */
  encoder?: Encoder;
}

const VERTEX_INDEX = /^_+CLIPWRIGHT_VERTEX$/;
const TYPE_OF_WIDTH: GLTF.AccessorType[] = ["SCALAR", "SCALAR", "VEC2", "VEC3", "VEC4"];
const LARGEST_SHORT_INDEX = 65534;

/** Rewrites a primitive in place. Returns Blender's vertex for each of its vertices. */
export function packPrimitive(document: Document, primitive: Primitive, options: PackOptions): Uint32Array {
  const { placement, skinning, encoder } = options;
  const source = new Map(primitive.listSemantics().map((name, index) => [name, primitive.listAttributes()[index]]));
  const indexAttribute = [...source].find(([name]) => VERTEX_INDEX.test(name))?.[1];
  if (!indexAttribute) throw new Error("Blender's exporter left out the vertex indices.");
  const vertices = Uint32Array.from(readFloats(indexAttribute));

  const columns = attributeColumns(source, usedUvSets(document, primitive), options);
  if (skinning)
    for (const [name, column] of skinColumns(skinning, vertices, options.jointOf)) columns.set(name, column);
  const normals = source.get("NORMAL");
  const targets = primitive.listTargets().map((target) => {
    const [offsets, normalOffsets] = [target.getAttribute("POSITION"), target.getAttribute("NORMAL")];
    const changes = new Map<string, Column>();
    if (offsets) changes.set("POSITION", placement.offsets(readFloats(offsets)));
    if (normals && normalOffsets)
      changes.set("NORMAL", placement.normalOffsets(readFloats(normalOffsets), readFloats(normals)));
    return changes;
  });

  const welded = firstAlike(
    [columns, ...targets].flatMap((set) => [...set.values()]),
    vertices.length,
  );
  const indices = Uint32Array.from(primitive.getIndices()?.getArray() ?? vertices.keys()).map((index) => welded[index]);
  const isTriangles = primitive.getMode() === 4;
  if (placement.mirrors && isTriangles)
    for (let at = 0; at < indices.length; at += 3) indices.subarray(at, at + 2).reverse();
  const rows = encoder && isTriangles ? orderForCompression(indices, encoder) : orderByFirstUse(indices);

  const [buffer] = document.getRoot().listBuffers();
  const accessorOf = (column: Column): Accessor =>
    document
      .createAccessor()
      .setBuffer(buffer)
      .setType(TYPE_OF_WIDTH[column.width])
      .setArray(pickRows(column, rows))
      .setNormalized(column.normalized ?? false);
  for (const name of source.keys()) primitive.setAttribute(name, null);
  for (const [name, column] of columns) primitive.setAttribute(name, accessorOf(column));
  for (const [index, target] of primitive.listTargets().entries()) {
    for (const name of target.listSemantics()) target.setAttribute(name, null);
    for (const [name, column] of targets[index]) {
      // Most morphs move few vertices, so they are stored as sparse. meshopt compresses as well with the zeros left in.
      const isMostlyStill = column.values.filter((value) => value !== 0).length * 2 < column.values.length;
      target.setAttribute(name, accessorOf(column).setSparse(isMostlyStill && !encoder));
    }
  }
  const indexArray = rows.length > LARGEST_SHORT_INDEX ? indices : Uint16Array.from(indices);
  primitive.setIndices(document.createAccessor().setBuffer(buffer).setArray(indexArray));
  return Uint32Array.from(rows, (row) => vertices[row]);
}

function attributeColumns(
  source: ReadonlyMap<string, Accessor>,
  uvSets: number,
  options: PackOptions,
): Map<string, Column> {
  const { placement } = options;
  const columns = new Map<string, Column>();
  for (const [name, accessor] of source) {
    const values = readFloats(accessor);
    const width = accessor.getElementSize();
    if (name === "POSITION") columns.set(name, placement.positions(values));
    else if (name === "NORMAL") columns.set(name, placement.normals(values));
    else if (name === "TANGENT") columns.set(name, placement.tangents(values));
    else if (name.startsWith("TEXCOORD_") && Number(name.slice(9)) < uvSets)
      columns.set(name, unitRange(values, width));
    else if (name.startsWith("COLOR_") && values.some((value) => value < 1))
      columns.set(name, unitRange(values, width));
    else if (name.startsWith("_") && !VERTEX_INDEX.test(name) && options.keepCustomAttributes)
      columns.set(name, { values, width });
  }
  // Numbered attributes may not have gaps.
  if (!columns.has("COLOR_0")) for (const name of columns.keys()) if (name.startsWith("COLOR_")) columns.delete(name);
  return columns;
}

/** The first UV set is kept even if nothing uses it, because games put their own textures on characters. */
function usedUvSets(document: Document, primitive: Primitive): number {
  const material = primitive.getMaterial();
  const holders = material ? [material, ...material.listExtensions()] : [];
  const textures = holders
    .flatMap((holder) => document.getGraph().listChildren(holder))
    .filter((child) => child instanceof TextureInfo);
  const sets = textures.flatMap((info) => {
    const transform = info.getExtension("KHR_texture_transform") as { getTexCoord(): number | null } | null;
    return [info.getTexCoord(), transform?.getTexCoord() ?? 0];
  });
  return 1 + Math.max(0, ...sets);
}

/** Renumbers `indices` in place, and returns the old row for each new row. */
function orderByFirstUse(indices: Uint32Array): number[] {
  const renumbered = new Map<number, number>();
  for (const [at, row] of indices.entries()) {
    indices[at] = renumbered.get(row) ?? renumbered.size;
    renumbered.set(row, indices[at]);
  }
  return [...renumbered.keys()];
}

function orderForCompression(indices: Uint32Array, encoder: Encoder): number[] {
  const [newRows, count] = encoder.reorderMesh(indices, true, true);
  const rows = Array<number>(count);
  for (const [old, row] of newRows.entries()) if (row < count) rows[row] = old;
  return rows;
}

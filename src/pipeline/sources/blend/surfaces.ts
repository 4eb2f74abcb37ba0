/** Fills the primitives that Blender's exporter wrote for a swatch with the faces of the real mesh. */

import type { PrimitivePlan } from "../../../blender/jobs.js";
import type { CornerAttribute, Surface, SurfacePrimitive } from "../../../clip/mesh.js";
import { PrimitiveMode } from "../../../format/gltf-json.js";
import { pickRows } from "../../../math/pick-rows.js";
import type { MeshArrays } from "./mesh-arrays.js";

export interface PlannedPrimitive extends Omit<PrimitivePlan, "primitive"> {
  json: SurfacePrimitive["json"];
}

type Tile = NonNullable<PrimitivePlan["tile"]>;

export function facesOf(
  mesh: MeshArrays,
  plans: readonly PlannedPrimitive[],
): Pick<Surface, "cornerVertices" | "primitives"> {
  // The ends of loose edges, and then the loose vertices, count as further corners.
  const firstEnd = mesh.cornerVertices.length;
  const firstPoint = firstEnd + mesh.looseEdgeVertices.length;
  const cornerVertices = new Uint32Array(firstPoint + mesh.looseVertices.length);
  cornerVertices.set(mesh.cornerVertices);
  cornerVertices.set(mesh.looseEdgeVertices, firstEnd);
  cornerVertices.set(mesh.looseVertices, firstPoint);

  const cornersOf = (plan: PlannedPrimitive): Uint32Array => {
    if (plan.json.mode === PrimitiveMode.lines) return mesh.looseEdgeVertices.map((_, at) => firstEnd + at);
    if (plan.json.mode === PrimitiveMode.points) return mesh.looseVertices.map((_, at) => firstPoint + at);
    const siblings = plans.filter(({ slots }) => slots[0] === plan.slots[0]);
    return trianglesOf(mesh, plan, siblings);
  };
  const primitives = plans.map((plan): SurfacePrimitive => {
    const attributes = plan.attributes.flatMap((source) => attributeOf(mesh, cornerVertices, source, plan.tile) ?? []);
    return { json: plan.json, corners: cornersOf(plan), attributes };
  });
  return { cornerVertices, primitives: primitives.filter(({ corners }) => corners.length > 0) };
}

/** `siblings` are the primitives of the same material, which differ in their UDIM tile. */
function trianglesOf(mesh: MeshArrays, plan: PlannedPrimitive, siblings: readonly PlannedPrimitive[]): Uint32Array {
  const { triangleSlots, triangleCorners } = mesh;
  const { slots, tile } = plan;
  const isInTile = (triangle: number, { layer }: Tile): boolean => {
    const [u, v] = [0, 1].map((axis) => {
      const corners = triangleCorners.subarray(triangle * 3, triangle * 3 + 3);
      return Math.floor(corners.reduce((sum, corner) => sum + mesh.layers[layer].values[corner * 2 + axis], 0) / 3);
    });
    // A face outside every tile is still drawn, with the first.
    return plan === (siblings.find((other) => other.tile?.u === u && other.tile.v === v) ?? siblings[0]);
  };
  const triangles = new Uint32Array(triangleSlots.length);
  let count = 0;
  for (let triangle = 0; triangle < triangleSlots.length; triangle++)
    if (slots.includes(triangleSlots[triangle]) && (!tile || isInTile(triangle, tile))) triangles[count++] = triangle;
  return pickRows(triangleCorners, 3, triangles.subarray(0, count));
}

function attributeOf(
  mesh: MeshArrays,
  cornerVertices: Uint32Array,
  { name, layers }: PrimitivePlan["attributes"][number],
  tile: Tile | null,
): CornerAttribute | undefined {
  const { normals, tangents } = mesh;
  if (name === "NORMAL") return { name, width: 3, read: (corners) => pickRows(normals, 3, corners) };
  if (name === "TANGENT") return tangents && { name, width: 4, read: (corners) => pickRows(tangents, 4, corners) };

  const width = layers.length;
  const read = (corners: Uint32Array): Float32Array<ArrayBuffer> => {
    const out = new Float32Array(corners.length * width).fill(1);
    for (const [component, index] of layers.entries()) {
      if (index === null) continue;
      const layer = mesh.layers[index];
      const rows = layer.perVertex ? pickRows(cornerVertices, 1, corners) : corners;
      for (let row = 0; row < rows.length; row++)
        out[row * width + component] = layer.values[rows[row] * layer.width + component];
    }
    return name.startsWith("TEXCOORD_") ? fromTopOfTile(out, tile?.layer === layers[0] ? tile : { u: 0, v: 0 }) : out;
  };
  return { name, width, read };
}

/** Blender measures V up from the bottom of a picture, and glTF down from its top. */
function fromTopOfTile(uvs: Float32Array<ArrayBuffer>, { u, v }: Pick<Tile, "u" | "v">): Float32Array<ArrayBuffer> {
  for (let at = 0; at < uvs.length; at += 2) {
    uvs[at] -= u;
    uvs[at + 1] = 1 - (uvs[at + 1] - v);
  }
  return uvs;
}

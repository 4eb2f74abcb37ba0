import { type Accessor, Logger, type Node, NodeIO, type Primitive } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";
import { type FbxMesh, packed } from "../../blender/fbx-job.js";
import { PrimitiveMode } from "../../format/gltf-json.js";
import type { WrittenModel } from "../../gltf/write-model.js";
import { affine, product, transformPoint, uniformScale } from "../../math/affine.js";
import type { FbxCharacter, Model } from "./fbx-scene.js";
import { readMaterials } from "./read-materials.js";

const WHITE = [1, 1, 1, 1];

/** The meshes and materials of a model in the standard profile. */
export async function readModel({ glb, meshes }: WrittenModel, character: FbxCharacter): Promise<Model> {
  const io = new NodeIO().setLogger(new Logger(Logger.Verbosity.SILENT)).registerExtensions(ALL_EXTENSIONS);
  const root = (await io.readBinary(new Uint8Array(glb))).getRoot();
  const [nodes, materials] = [root.listNodes(), root.listMaterials()];
  const read = ({ node, vertices }: WrittenModel["meshes"][number]): FbxMesh => {
    const primitives = nodes[node].getMesh()?.listPrimitives() ?? [];
    const surface = new Surface(primitives, vertices);
    const joints = nodes[node].getSkin()?.listJoints();
    return {
      ...geometryOf(nodes[node], surface, character),
      materials: primitives.map((primitive) => {
        const material = primitive.getMaterial();
        return material && materials.indexOf(material);
      }),
      influences: joints ? influencesOf(surface, (joint) => nodes.indexOf(joints[joint])) : [],
    };
  };
  const worn = meshes.filter(({ node }) => character.meshes.some((mesh) => mesh.node === node));
  return { meshes: worn.map(read), ...readMaterials(root) };
}

/** glTF splits a vertex into rows wherever its normal, UV or material differs. This class joins the rows again. */
class Surface {
  /** The first row of each vertex. Row numbers continue from one primitive to the next. */
  readonly vertexRows: number[] = [];
  readonly cornerRows: number[] = [];
  readonly cornerVertices: number[] = [];
  /** Each triangle's primitive. */
  readonly slots: number[] = [];

  constructor(
    private readonly primitives: readonly Primitive[],
    blenderVertices: Uint32Array,
  ) {
    const vertexOf = new Map<number, number>();
    const vertexAt = (row: number): number => {
      const vertex = vertexOf.get(blenderVertices[row]) ?? this.vertexRows.push(row) - 1;
      vertexOf.set(blenderVertices[row], vertex);
      return vertex;
    };
    let firstRow = 0;
    for (const [slot, primitive] of primitives.entries()) {
      const indices = (primitive.getMode() === PrimitiveMode.triangles && primitive.getIndices()?.getArray()) || [];
      for (let at = 0; at < indices.length; at += 3) {
        const rows = [0, 1, 2].map((corner) => firstRow + indices[at + corner]);
        // Blender cannot hold a face that has a vertex twice.
        if (new Set(rows.map((row) => blenderVertices[row])).size < 3) continue;
        this.cornerRows.push(...rows);
        this.cornerVertices.push(...rows.map(vertexAt));
        this.slots.push(slot);
      }
      firstRow += rowCount(primitive);
    }
  }

  has(attribute: string): boolean {
    return this.primitives.some((primitive) => primitive.getAttribute(attribute));
  }

  /** An attribute's values, or a morph's, for every row. `absent` fills in for what a primitive lacks. */
  rows(attribute: string, absent: readonly number[], morph?: number): number[][] {
    return this.primitives.flatMap((primitive) => {
      const accessor = (morph === undefined ? primitive : primitive.listTargets()[morph]).getAttribute(attribute);
      const [values, width] = accessor ? [readFloats(accessor), accessor.getElementSize()] : [[], 0];
      return Array.from({ length: rowCount(primitive) }, (_, row) =>
        absent.map((value, k) => (k < width ? values[row * width + k] : value)),
      );
    });
  }
}

function rowCount(primitive: Primitive): number {
  return primitive.getAttribute("POSITION")?.getCount() ?? 0;
}

function geometryOf(
  node: Node,
  surface: Surface,
  { rig, space }: FbxCharacter,
): Omit<FbxMesh, "materials" | "influences"> {
  // A skinned mesh is in world space. Any other mesh is in its node's axes, which the root already turns.
  const turn = node.getSkin() ? space.turn : affine();
  const place = product(uniformScale(space.unitsPerMetre), turn);
  const positions = surface.rows("POSITION", [0, 0, 0]);
  const placed = (offsets?: number[][]) =>
    floats(surface.vertexRows, (row) => {
      const [x, y, z] = positions[row].map((value, axis) => value + (offsets?.[row][axis] ?? 0));
      return transformPoint(place, 0, x, y, z);
    });
  const atCorners = (attribute: string, absent: number[], convert = (values: number[]) => values) => {
    if (!surface.has(attribute)) return null;
    const rows = surface.rows(attribute, absent);
    return floats(surface.cornerRows, (row) => convert(rows[row]));
  };
  const uvs: string[] = [];
  while (surface.has(`TEXCOORD_${uvs.length}`))
    uvs.push(atCorners(`TEXCOORD_${uvs.length}`, [0, 0], ([u, v]) => [u, 1 - v]) ?? "");
  return {
    positions: placed(),
    triangles: packed(Int32Array.from(surface.cornerVertices)),
    normals: atCorners("NORMAL", [0, 0, 0], ([x, y, z]) => transformPoint(turn, 0, x, y, z)),
    uvs,
    colors: atCorners("COLOR_0", WHITE),
    slots: packed(Int32Array.from(surface.slots)),
    morphs: rig.morphs
      .filter(({ object }) => object === node.getMesh()?.getName())
      .map(({ name }, morph) => ({ name, positions: placed(surface.rows("POSITION", [0, 0, 0], morph)) })),
  };
}

function influencesOf(surface: Surface, nodeOf: (joint: number) => number): FbxMesh["influences"] {
  const byJoint = new Map<number, FbxMesh["influences"][number]>();
  for (let set = 0; surface.has(`JOINTS_${set}`); set++) {
    const [joints, weights] = ["JOINTS", "WEIGHTS"].map((name) => surface.rows(`${name}_${set}`, [0, 0, 0, 0]));
    for (const [vertex, row] of surface.vertexRows.entries()) {
      for (const [slot, joint] of joints[row].entries()) {
        if (weights[row][slot] === 0) continue;
        const influence = byJoint.get(joint) ?? { node: nodeOf(joint), vertices: [], weights: [] };
        byJoint.set(joint, influence);
        influence.vertices.push(vertex);
        influence.weights.push(weights[row][slot]);
      }
    }
  }
  return [...byJoint.values()];
}

function floats(rows: readonly number[], valuesOf: (row: number) => number[]): string {
  return packed(Float32Array.from(rows.flatMap(valuesOf)));
}

function readFloats(accessor: Accessor): Float32Array {
  const width = accessor.getElementSize();
  const values = new Float32Array(accessor.getCount() * width);
  const element: number[] = [];
  for (let index = 0; index < accessor.getCount(); index++)
    values.set(accessor.getElement(index, element), index * width);
  return values;
}

/** Joins a mesh's primitives into one list of vertices. */

import type { SurfacePrimitive } from "../../../clip/mesh.js";
import { PrimitiveMode } from "../../../format/gltf-json.js";
import { pickRows } from "../../../math/pick-rows.js";
import type { DecodedFile } from "./decoded-file.js";
import { damaged } from "./faults.js";
import type { FileJson, FilePrimitive } from "./file-json.js";
import { palettesOf } from "./variants.js";

export interface FileMesh {
  positions: Float32Array;
  /** For each vertex, how many entries of `joints` and `weights` belong to it. Its weights add up to 1. */
  weightCounts: Uint32Array;
  joints: Uint32Array;
  weights: Float32Array;
  /** Each has only the vertices that it changes. */
  morphs: { vertices: Uint32Array; offsets: Float32Array; normals: Float32Array }[];
  primitives: MeshPrimitive[];
}

export interface MeshPrimitive {
  json: SurfacePrimitive["json"];
  /** The mesh's vertex for the first row of the attributes. */
  firstVertex: number;
  /** Rows of the attributes. */
  indices: Uint32Array;
  attributes: { name: string; width: number; values: Float32Array }[];
}

/** A primitive with the number of its vertices, and its first one in the mesh. */
interface Part {
  json: FilePrimitive;
  count: number;
  firstVertex: number;
}

const [LINE_LOOP, LINE_STRIP, TRIANGLE_STRIP, TRIANGLE_FAN] = [2, 3, 5, 6];
const WIDTHS: Record<string, number[]> = {
  POSITION: [3],
  NORMAL: [3],
  TANGENT: [4],
  TEXCOORD: [2],
  COLOR: [3, 4],
  JOINTS: [4],
  WEIGHTS: [4],
};

export function morphCountOf({ primitives }: FileJson["meshes"][number]): number {
  return primitives.reduce((most, { targets }) => Math.max(most, targets.length), 0);
}

export function readMesh(file: DecodedFile, index: number): FileMesh {
  const mesh = file.json.meshes[index];
  const parts: Part[] = [];
  let total = 0;
  for (const json of mesh.primitives.filter(({ attributes }) => "POSITION" in attributes)) {
    const { count } = file.json.accessors[json.attributes.POSITION];
    checkAttributes(file, json, count, index);
    parts.push({ json, count, firstVertex: total });
    total += count;
  }
  const positions = new Float32Array(total * 3);
  for (const { json, firstVertex } of parts) positions.set(file.floats(json.attributes.POSITION), firstVertex * 3);
  return {
    positions,
    ...readWeights(file, parts, total),
    morphs: Array.from({ length: morphCountOf(mesh) }, (_, morph) => readMorph(file, parts, total, morph)),
    primitives: parts.map((part) => readPrimitive(file, part, index)).filter(({ indices }) => indices.length > 0),
  };
}

function checkAttributes(file: DecodedFile, { attributes, targets }: FilePrimitive, count: number, mesh: number): void {
  const morphed = targets.flatMap((target) =>
    Object.entries(target).filter(([name]) => /^(POSITION|NORMAL)$/.test(name)),
  );
  for (const [name, accessor] of [...Object.entries(attributes), ...morphed]) {
    const widths = WIDTHS[name.replace(/_\d+$/, "")] ?? [1, 2, 3, 4];
    if (file.json.accessors[accessor].count !== count || !widths.includes(file.widthOf(accessor)))
      throw damaged(`the ${name} of meshes.${mesh} does not fit its vertices`);
  }
  const { bufferView, sparse } = file.json.accessors[attributes.POSITION];
  if (bufferView === undefined && !sparse) throw damaged(`meshes.${mesh} has no positions`);
}

function readPrimitive(file: DecodedFile, { json, count, firstVertex }: Part, mesh: number): MeshPrimitive {
  const written = json.indices === undefined ? new Uint32Array(count).map((_, at) => at) : file.integers(json.indices);
  if (written.some((row) => row >= count)) throw damaged(`meshes.${mesh} draws a vertex that it does not have`);
  const { mode, indices } = asList(json.mode, written);
  const attributes = Object.entries(json.attributes)
    .filter(([name]) => !/^(POSITION|JOINTS_\d+|WEIGHTS_\d+)$/.test(name))
    .map(([name, accessor]) => ({ name, width: file.widthOf(accessor), values: file.floats(accessor) }));
  const { material, extras } = json;
  return {
    json: {
      mode: mode === PrimitiveMode.triangles ? undefined : mode,
      material,
      extras,
      palettes: palettesOf(file.json, json),
    },
    firstVertex,
    indices,
    attributes,
  };
}

/** Turns strips, fans and loops into separate triangles or lines. */
function asList(mode: number, rows: Uint32Array): { mode: number; indices: Uint32Array } {
  const { points, lines, triangles } = PrimitiveMode;
  const each = (count: number, corners: (at: number) => number[]): Uint32Array =>
    pickRows(rows, 1, Uint32Array.from(Array.from({ length: Math.max(0, count) }, (_, at) => corners(at)).flat()));
  const { length } = rows;
  if (mode === LINE_LOOP) return { mode: lines, indices: each(length, (at) => [at, (at + 1) % length]) };
  if (mode === LINE_STRIP) return { mode: lines, indices: each(length - 1, (at) => [at, at + 1]) };
  if (mode === TRIANGLE_FAN) return { mode: triangles, indices: each(length - 2, (at) => [at + 1, at + 2, 0]) };
  if (mode === TRIANGLE_STRIP)
    return { mode: triangles, indices: each(length - 2, (at) => [at, at + 1 + (at % 2), at + 2 - (at % 2)]) };
  const size = mode === points ? 1 : mode === lines ? 2 : 3;
  return { mode, indices: rows.subarray(0, length - (length % size)) };
}

function readWeights(file: DecodedFile, parts: readonly Part[], total: number) {
  const weightCounts = new Uint32Array(total);
  const [joints, weights]: number[][] = [[], []];
  for (const { json, count, firstVertex } of parts.some((part) => "JOINTS_0" in part.json.attributes) ? parts : []) {
    const sets = [];
    for (let set = 0; `JOINTS_${set}` in json.attributes && `WEIGHTS_${set}` in json.attributes; set++) {
      sets.push({
        joints: file.integers(json.attributes[`JOINTS_${set}`]),
        weights: file.floats(json.attributes[`WEIGHTS_${set}`]),
      });
    }
    for (let row = 0; row < count; row++) {
      const start = weights.length;
      let sum = 0;
      for (const set of sets) {
        for (let at = row * 4; at < row * 4 + 4; at++) {
          if (set.weights[at] <= 0) continue;
          joints.push(set.joints[at]);
          weights.push(set.weights[at]);
          sum += set.weights[at];
        }
      }
      for (let at = start; at < weights.length; at++) weights[at] /= sum;
      // As in three.js, a vertex with no weight follows the first joint that it names.
      if (sum === 0) {
        joints.push(sets[0]?.joints[row * 4] ?? 0);
        weights.push(1);
      }
      weightCounts[firstVertex + row] = weights.length - start;
    }
  }
  return { weightCounts, joints: Uint32Array.from(joints), weights: Float32Array.from(weights) };
}

function readMorph(
  file: DecodedFile,
  parts: readonly Part[],
  total: number,
  morph: number,
): FileMesh["morphs"][number] {
  const [offsets, normals] = ["POSITION", "NORMAL"].map((name) => {
    const values = new Float32Array(total * 3);
    for (const { json, firstVertex } of parts) {
      const accessor = json.targets[morph]?.[name];
      if (accessor !== undefined) values.set(file.floats(accessor), firstVertex * 3);
    }
    return values;
  });
  const changed: number[] = [];
  for (let at = 0; at < total * 3; at++)
    if ((offsets[at] !== 0 || normals[at] !== 0) && changed.at(-1) !== Math.floor(at / 3))
      changed.push(Math.floor(at / 3));
  const vertices = Uint32Array.from(changed);
  return { vertices, offsets: pickRows(offsets, 3, vertices), normals: pickRows(normals, 3, vertices) };
}

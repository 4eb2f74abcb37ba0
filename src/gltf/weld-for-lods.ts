/** Gives the simplifier a mesh with the vertices that the bundle has, and with what it has to keep of each. */

import type { Skinning, SourceMesh, Surface } from "../clip/mesh.js";
import { isTriangles } from "../format/gltf-json.js";
import { hardSeams } from "../lod/hard-seams.js";
import type { WeldedMesh } from "../lod/simplify-mesh.js";
import { weightChannels } from "../lod/weight-channels.js";
import { concatenated } from "../math/concatenated.js";
import { pickRows } from "../math/pick-rows.js";
import { type PackedPrimitive, packMesh } from "./pack-mesh.js";
import { Partition } from "./partition.js";
import { Placement, rowBytes } from "./vertex-columns.js";

export interface Welded extends Pick<WeldedMesh, "indices" | "positions" | "attributes" | "seams"> {
  /** For each vertex, one of the corners that it stands for, and the index of its primitive in the surface. */
  corners: Uint32Array;
  primitives: Uint32Array;
}

/** One number for each vertex. */
type Channel = Float32Array;

/** To the simplifier, a change of 1 across a triangle is as bad as moving the surface by that triangle's width. */
const IMPORTANCE = {
  NORMAL: 0.25,
  TEXCOORD_0: 1,
  COLOR_0: 1,
  weight: 1,
  blend: 2,
  morph: 1,
};
/** Morphs share this many sets of three channels. */
const MORPH_SETS = 3;
/** In metres. A morph that moves less than this counts for less. */
const FULL_MORPH = 0.02;

export function weldForLods(mesh: SourceMesh, skinning: Skinning | undefined, surface: Surface): Welded {
  const packed = packMesh({
    positions: mesh.positions,
    surface,
    placement: new Placement(mesh.bake, 0),
    skinning,
    jointOf: ownJoints(skinning),
  });
  const firsts = packed.map((_, index) =>
    packed.slice(0, index).reduce((sum, { vertices }) => sum + vertices.length, 0),
  );
  const vertices = concatenated(packed.map((primitive) => primitive.vertices));
  const indices = concatenated(
    packed.flatMap(({ json, indices }, index) => (isTriangles(json) ? indices.map((own) => own + firsts[index]) : [])),
  );
  const primitives = concatenated(packed.map(({ corners }, index) => corners.map(() => index)));
  const [positions, normals] = ["POSITION", "NORMAL"].map((name) => interleaved(attributeChannels(packed, name, 3, 1)));
  const channels = [
    ...attributeChannels(packed, "NORMAL", 3, IMPORTANCE.NORMAL),
    ...attributeChannels(packed, "TEXCOORD_0", 2, IMPORTANCE.TEXCOORD_0),
    ...attributeChannels(packed, "COLOR_0", 3, IMPORTANCE.COLOR_0),
    ...(skinning ? skinChannels(skinning, vertices, indices) : []),
    ...morphChannels(packed, firsts, vertices.length),
  ];
  return {
    indices,
    positions,
    attributes: interleaved(channels.filter((channel) => channel.some((value) => value !== channel[0]))),
    seams: hardSeams({ indices, positions, normals, classes: classesOf(packed, firsts, primitives) }),
    corners: concatenated(packed.map(({ corners }) => corners)),
    primitives,
  };
}

/** Vertices are in one class if they differ only in their directions. */
function classesOf(
  packed: readonly PackedPrimitive[],
  firsts: readonly number[],
  primitives: Uint32Array,
): Uint32Array {
  const alike = new Partition(primitives.slice());
  for (const [index, { columns, targets, vertices }] of packed.entries()) {
    const inMesh = (row: number): number => firsts[index] + row;
    const all = vertices.map((_, row) => inMesh(row));
    for (const [name, { values }] of columns) if (name !== "NORMAL" && name !== "TANGENT") alike.split(values, all);
    for (const [[, { rows, values }]] of targets) alike.split(values, rows.map(inMesh));
  }
  return alike.classes;
}

function ownJoints(skinning?: Skinning): number[] {
  const last = skinning?.nodes.reduce((most, node) => Math.max(most, node), 0) ?? 0;
  return Array.from({ length: last + 1 }, (_, node) => node);
}

/** A primitive that lacks the attribute has zeros. */
function attributeChannels(
  packed: readonly PackedPrimitive[],
  name: string,
  width: number,
  importance: number,
): Channel[] {
  const count = packed.reduce((sum, { vertices }) => sum + vertices.length, 0);
  return Array.from({ length: width }, (_, k) => {
    const channel = new Float32Array(count);
    let first = 0;
    for (const { columns, vertices } of packed) {
      for (const [, column] of columns.filter(([own]) => own === name)) {
        const { values, normalized } = column;
        const stride = rowBytes(column) / values.BYTES_PER_ELEMENT;
        const factor = normalized ? importance / (256 ** values.BYTES_PER_ELEMENT - 1) : importance;
        for (let row = 0; row < vertices.length; row++) channel[first + row] = values[row * stride + k] * factor;
      }
      first += vertices.length;
    }
    return channel;
  });
}

function skinChannels(skinning: Skinning, vertices: Uint32Array, indices: Uint32Array): Channel[] {
  const { limit, nodes, weights } = skinning;
  const channelOf = weightChannels(skinning, pickRows(vertices, 1, indices));
  const channels = Array.from(
    { length: Math.max(0, ...channelOf.values()) + 1 },
    () => new Float32Array(vertices.length),
  );
  // Weights often change evenly across a joint, so one long triangle would hold them. But the skin there bends in an
  // arc, and how evenly the bones share a vertex rises and falls as that arc does.
  const blend = new Float32Array(vertices.length).fill(IMPORTANCE.blend);
  for (const [row, vertex] of vertices.entries()) {
    for (let slot = vertex * limit; slot < (vertex + 1) * limit; slot++) {
      channels[channelOf.get(nodes[slot]) ?? 0][row] += weights[slot] * IMPORTANCE.weight;
      blend[row] -= weights[slot] ** 2 * IMPORTANCE.blend;
    }
  }
  return [...channels, blend];
}

/** The morphs of a set are added up, each with a factor of its own, so that opposites such as smile and frown do not cancel. */
function morphChannels(packed: readonly PackedPrimitive[], firsts: readonly number[], count: number): Channel[] {
  const morphCount = packed[0]?.targets.length ?? 0;
  const channels = Array.from({ length: Math.min(morphCount, MORPH_SETS) * 3 }, () => new Float32Array(count));
  for (let morph = 0; morph < morphCount; morph++) {
    const parts = packed.map(({ targets }) => targets[morph][0][1]);
    const reach = Math.max(
      FULL_MORPH,
      ...parts.map(({ values }) => values.reduce((most, x) => Math.max(most, Math.abs(x)), 0)),
    );
    const factor = (IMPORTANCE.morph * [1, -0.6, 0.8][Math.floor(morph / MORPH_SETS) % 3]) / reach;
    for (const [part, { rows, values }] of parts.entries()) {
      for (let at = 0; at < values.length; at++)
        channels[(morph % MORPH_SETS) * 3 + (at % 3)][firsts[part] + rows[Math.floor(at / 3)]] += values[at] * factor;
    }
  }
  return channels;
}

function interleaved(channels: readonly Channel[]): Float32Array {
  const table = new Float32Array(channels.length * (channels[0]?.length ?? 0));
  for (const [k, channel] of channels.entries())
    for (let row = 0; row < channel.length; row++) table[row * channels.length + k] = channel[row];
  return table;
}

/** All that a build needs to know of a file to plan its work. It is small, and has digests in place of arrays. */

import { digestOf, sha256 } from "../../../cache/digest.js";
import { ANIMATION_POINTER, NODE_VISIBILITY } from "../../../format/gltf-json.js";
import { bytesOf } from "../../../gltf/packers.js";
import { affine } from "../../../math/affine.js";
import { decompose, identityTrs, ROTATION, SCALE } from "../../../math/trs.js";
import { type Helper, withoutHelpers } from "./bundle-helpers.js";
import { type Channel, Curve } from "./curves.js";
import type { DecodedFile } from "./decoded-file.js";
import { LIGHTS } from "./extensions.js";
import { damaged } from "./faults.js";
import type { FileAnimation, FileJson, FileNode } from "./file-json.js";
import { frameAt, frameRateOf } from "./frame-rate.js";
import { arrange, type NodeTree, type TreeNode, toAffine, withDescendants } from "./node-tree.js";
import { morphCountOf, readMesh } from "./read-mesh.js";
import { uniqueNames } from "./unique-names.js";
import { paletteNames } from "./variants.js";

export interface Outline extends NodeTree<OutlineNode> {
  skins: OutlineSkin[];
  meshes: OutlineMesh[];
  takes: Take[];
  helpers: Helper[];
  fps: number;
  /** Stands for the materials, and for the images that the file itself holds. */
  materialsDigest: string;
  materialNames: string[];
  palettes: string[];
  extensionsUsed: string[];
}

export interface OutlineNode extends TreeNode {
  /** It is in the scene that the file opens with. */
  inScene: boolean;
  isHidden: boolean;
  isCameraOrLight: boolean;
  /** Only a mesh that draws something counts, and only a skin that the mesh has weights for. */
  mesh?: number;
  skin?: number;
  /** The default weight of each of its mesh's morphs. */
  weights: number[];
  extras?: Record<string, unknown>;
}

export interface OutlineSkin {
  name?: string;
  joints: number[];
  inverseBinds: number[][];
}

export interface OutlineMesh {
  digest: string;
  morphNames: string[];
  /** The indices, in a skin, of the joints that its vertices follow. */
  usedJoints: number[];
  materials: number[];
  /** The materials that the file's own palettes swap in. */
  swappedIn: number[];
  /** Some primitive has UVs and no tangents. */
  lacksTangents: boolean;
}

export interface Take {
  name: string;
  channels: Channel[];
  /** Stands for its keys. */
  digest: string;
  range: [first: number, last: number];
  /** By node, the frames on which its values jump. */
  jumps: [node: number, frames: number[]][];
  /** The nodes that it takes away from their default transforms. */
  moved: number[];
  /** What it animates that is not read. */
  pointers: string[];
}

const WIDTHS = { translation: 3, rotation: 4, scale: 3 };
const STILL = 1e-6;

export function outlineOf(file: DecodedFile): Outline {
  const { parents, order } = arrange(file.json.nodes);
  const { json, helpers } = withoutHelpers(file.json, parents);
  const meshes = json.meshes.map((_, index) => outlineMesh(file, index));
  const skins = json.skins.map((skin) => outlineSkin(file, skin));
  const nodes = outlineNodes(json, parents, order, meshes);
  const curves = json.animations.map((animation) => channelsOf(animation, nodes).map((each) => new Curve(file, each)));
  const timelines = new Set(curves.flat().map(({ times }) => times));
  const fps = frameRateOf([...timelines].flatMap((times) => [...times]));
  const names = uniqueNames(json.animations.map(({ name }, index) => name || `animation_${index}`));
  const takes = json.animations.map((animation, at) => ({
    name: names[at],
    ...outlineKeys(curves[at], nodes, fps),
    pointers: pointersOf(animation),
  }));
  const looks = {
    materialsDigest: file.materialsDigest(),
    materialNames: json.materials.map(({ name = "" }) => name),
    palettes: paletteNames(json),
  };
  return { nodes, order, skins, meshes, takes, helpers, fps, ...looks, extensionsUsed: json.extensionsUsed };
}

function outlineNodes(json: FileJson, parents: number[], order: number[], meshes: OutlineMesh[]): OutlineNode[] {
  const joints = new Set(json.skins.flatMap((skin) => skin.joints));
  // Clips and settings find a joint by its name, so a joint keeps a name that it shares with another kind of node.
  const claimants = [...order.filter((node) => joints.has(node)), ...order.filter((node) => !joints.has(node))];
  const wanted = claimants.map((node) => {
    const { name, mesh = -1 } = json.nodes[node];
    return name || json.meshes[mesh]?.name || `node_${node}`;
  });
  const names = new Map(uniqueNames(wanted).map((name, at) => [claimants[at], name]));
  const nodes = json.nodes.map((node, at) => ({
    name: names.get(at) ?? "",
    parent: parents[at],
    trs: trsOf(node, at),
  }));
  const roots = new Set(json.scenes[json.scene ?? 0]?.nodes);
  const inScene = withDescendants({ nodes, order }, (node) => roots.size === 0 || roots.has(node));
  const hidden = withDescendants(
    { nodes, order },
    (node) => json.nodes[node].extensions?.[NODE_VISIBILITY]?.visible === false,
  );

  return json.nodes.map(({ mesh = -1, skin, camera, weights, extensions, extras }, at) => {
    const drawn = meshes[mesh]?.materials.length > 0 ? meshes[mesh] : undefined;
    const lastJoint = drawn?.usedJoints.at(-1);
    if (skin !== undefined && (lastJoint ?? 0) >= json.skins[skin].joints.length)
      throw damaged(`meshes.${mesh} has weights for a joint that its skin does not have`);
    return {
      ...nodes[at],
      inScene: inScene.has(at),
      isHidden: hidden.has(at),
      isCameraOrLight: camera !== undefined || extensions?.[LIGHTS] !== undefined,
      mesh: drawn && mesh,
      skin: lastJoint === undefined ? undefined : skin,
      weights: drawn?.morphNames.map((_, morph) => (weights ?? json.meshes[mesh].weights)?.[morph] ?? 0) ?? [],
      extras,
    };
  });
}

function trsOf({ matrix, translation = [], rotation = [], scale = [] }: FileNode, index: number): number[] {
  const trs = identityTrs();
  if (matrix) decompose(trs, 0, affine(toAffine(matrix)), 0);
  trs.set(translation);
  trs.set(rotation, ROTATION);
  trs.set(scale, SCALE);
  if (!Float32Array.from(trs).every(Number.isFinite) || Math.hypot(...trs.subarray(ROTATION, SCALE)) < STILL)
    throw damaged(`nodes.${index} has an impossible transform`);
  return [...trs];
}

function outlineSkin(file: DecodedFile, { name, joints, inverseBindMatrices }: FileJson["skins"][number]): OutlineSkin {
  if (inverseBindMatrices === undefined) return { name, joints, inverseBinds: joints.map(() => [...affine()]) };
  const values = file.floats(inverseBindMatrices);
  if (values.length < joints.length * 16) throw damaged("a skin has more joints than bind matrices");
  return { name, joints, inverseBinds: joints.map((_, at) => toAffine(values, at * 16)) };
}

function outlineMesh(file: DecodedFile, index: number): OutlineMesh {
  const json = file.json.meshes[index];
  const { positions, weightCounts, joints, weights, morphs, primitives } = readMesh(file, index);
  const arrays = [
    ...[positions, weightCounts, joints, weights],
    ...morphs.flatMap(({ vertices, offsets, normals }) => [vertices, offsets, normals]),
    ...primitives.flatMap(({ indices, attributes }) => [indices, ...attributes.map(({ values }) => values)]),
  ];
  const layout = primitives.map((each) => [each.json, each.attributes.map(({ name, width }) => [name, width])]);
  const written = json.extras?.targetNames;
  const nameOf = (at: number): string => String((Array.isArray(written) && written[at]) || at);
  return {
    digest: sha256(digestOf([json.extras, layout, arrays.map(({ length }) => length)]), ...arrays.map(bytesOf)),
    morphNames: uniqueNames(Array.from({ length: morphCountOf(json) }, (_, at) => nameOf(at))),
    usedJoints: [...new Set(joints)].sort((a, b) => a - b),
    materials: primitives.map(({ json: { material = -1 } }) => material),
    swappedIn: primitives.flatMap(({ json: { palettes = {} } }) => Object.values(palettes)),
    lacksTangents: json.primitives.some(({ attributes }) => "TEXCOORD_0" in attributes && !("TANGENT" in attributes)),
  };
}

function channelsOf({ channels, samplers }: FileAnimation, nodes: readonly OutlineNode[]): Channel[] {
  return channels.flatMap(({ sampler, target: { node, path } }) => {
    if (node === undefined || (path !== "translation" && path !== "rotation" && path !== "scale" && path !== "weights"))
      return [];
    const width = path === "weights" ? nodes[node].weights.length : WIDTHS[path];
    return width > 0 ? { node, path, width, ...samplers[sampler] } : [];
  });
}

function pointersOf({ channels }: FileAnimation): string[] {
  return channels.flatMap(({ target }) => {
    const pointer = target.extensions?.[ANIMATION_POINTER]?.pointer;
    return pointer === undefined ? [] : String(pointer);
  });
}

function outlineKeys(curves: readonly Curve[], nodes: readonly OutlineNode[], fps: number) {
  const layout = curves.map(({ channel: { node, path, interpolation }, times }) => [
    node,
    path,
    interpolation,
    times.length,
  ]);
  const ends = curves.flatMap(({ times }) => [times[0], times[times.length - 1]]).sort((a, b) => a - b);
  const moving = curves.filter((curve) => leavesDefault(curve, nodes[curve.channel.node]));
  const hash = curves.map(({ times, values }) => sha256(bytesOf(times), bytesOf(values)));
  return {
    channels: curves.map(({ channel }) => channel),
    digest: digestOf([layout, hash]),
    range: [frameAt(ends[0] ?? 0, fps), frameAt(ends.at(-1) ?? 0, fps)],
    jumps: curves
      .map((curve): Take["jumps"][number] => [curve.channel.node, curve.jumps(fps)])
      .filter(([, frames]) => frames.length > 0),
    moved: [...new Set(moving.map(({ channel }) => channel.node))],
  } satisfies Partial<Take>;
}

function leavesDefault({ channel: { path, width, interpolation }, values }: Curve, { trs }: OutlineNode): boolean {
  if (path === "weights") return false;
  const start = { translation: 0, rotation: ROTATION, scale: SCALE }[path];
  const isTangent = (at: number): boolean => interpolation === "CUBICSPLINE" && Math.floor(at / width) % 3 !== 1;
  return values.some((value, at) => Math.abs(value - (isTangent(at) ? 0 : trs[start + (at % width)])) > STILL);
}

import { LEAST_REACH } from "../clip/error-measure.js";
import { placeJoint } from "../clip/local-poses.js";
import type { TrackPath } from "../clip/track-kinds.js";
import { AccessorReader, type Decoder } from "../format/accessor-reader.js";
import type { JointData } from "../format/character-data.js";
import { readGlb } from "../format/glb.js";
import {
  type AnimationJson,
  type ChannelTarget,
  clipsOf,
  type GltfJson,
  isNodeTarget,
  type NodeJson,
  type PrimitiveJson,
} from "../format/gltf-json.js";
import { Pack } from "../format/pack.js";
import { AFFINE, affine, length3, multiply, transformPoint } from "../math/affine.js";
import { type Curve, JOINT_PATHS, sampleCurve } from "../math/curve.js";
import { quaternionProduct, TRS } from "../math/trs.js";
import { loadMeshopt } from "./packers.js";

export interface BundlePose {
  worlds: Float64Array;
  /** The morph weights of each node. */
  morphWeights: Map<number, Float64Array>;
}

/** Poses a bundle and deforms its meshes from the file's bytes alone, as a game would. */
export class BundlePlayer {
  readonly json: GltfJson;
  readonly #binary: Uint8Array;
  readonly #reader: AccessorReader;
  readonly #floats = new Map<number, Float32Array>();
  readonly #parents: number[];

  static async open(bytes: Uint8Array): Promise<BundlePlayer> {
    return new BundlePlayer(bytes, (await loadMeshopt()).MeshoptDecoder);
  }

  private constructor(bytes: Uint8Array, decoder: Decoder) {
    const glb = readGlb<GltfJson>(bytes);
    this.json = { ...glb.json, animations: clipsOf(glb.json) };
    this.#binary = glb.binary;
    this.#reader = new AccessorReader(glb, decoder);
    this.#parents = glb.json.nodes.map((_, node) =>
      glb.json.nodes.findIndex(({ children }) => children?.includes(node)),
    );
  }

  /** Adds a pack's clips, as if the bundle held them. */
  async addPack(bytes: Uint8Array, joints: readonly JointData[]): Promise<void> {
    const pack = new Pack(bytes, (await loadMeshopt()).MeshoptDecoder);
    // Their keys get numbers that no accessor has.
    const stored = (keys: Float32Array): number => {
      const index = -1 - this.#floats.size;
      this.#floats.set(index, keys);
      return index;
    };
    for (const name of pack.clips) {
      const curves = pack.curvesOf(name, joints);
      const samplers = curves.map(({ seconds, values, stepped }) => ({
        input: stored(seconds),
        output: stored(values),
        interpolation: stepped ? "STEP" : undefined,
      }));
      this.json.animations?.push({
        name,
        samplers,
        channels: curves.map(({ target }, sampler) => ({ sampler, target })),
      });
    }
  }

  hasClip(name: string): boolean {
    return this.#animation(name) !== undefined;
  }

  /** Lists each channel's target and keys, so that two clips can be compared without playing them. */
  *keysOf(clip: string): Iterable<string | Float32Array> {
    const { channels = [], samplers = [] } = this.#animation(clip) ?? {};
    for (const { sampler, target } of channels) {
      const { input, output, interpolation } = samplers[sampler];
      yield* [`${JSON.stringify(target)} ${interpolation}`, this.#read(input), this.#read(output)];
    }
  }

  /** For each node, the distance to the farthest vertex that it moves. */
  reaches(): number[] {
    const reaches = this.json.nodes.map(() => LEAST_REACH);
    for (const [node, own] of this.json.nodes.entries()) {
      const [{ mesh = -1 }, skin] = [own, wornSkinOf(own)];
      const { joints = [node], inverseBindMatrices } = this.json.skins?.[skin ?? -1] ?? {};
      const toJoint = inverseBindMatrices === undefined ? affine() : this.#affines(inverseBindMatrices);
      for (const { attributes } of this.json.meshes?.[mesh]?.primitives ?? []) {
        const positions = this.#read(attributes.POSITION);
        const influences = this.#influences(attributes);
        const include = (vertex: number, joint: number): void => {
          const at = vertex * 3;
          const point = transformPoint(toJoint, joint * AFFINE, positions[at], positions[at + 1], positions[at + 2]);
          reaches[joints[joint]] = Math.max(reaches[joints[joint]], length3(...point));
        };
        if (influences.length === 0) for (let vertex = 0; vertex * 3 < positions.length; vertex++) include(vertex, 0);
        for (const [indices, weights] of influences)
          for (let slot = 0; slot < weights.length; slot++) if (weights[slot] > 0) include(slot >> 2, indices[slot]);
      }
    }
    return reaches;
  }

  /** How far a weight of 1 on each of a node's morphs moves a vertex. */
  morphReaches(node: number): number[] {
    const { primitives = [], weights = [] } = this.json.meshes?.[this.json.nodes[node].mesh ?? -1] ?? {};
    const boundsOf = (morph: number) =>
      primitives.map(({ targets = [] }) => this.json.accessors[targets[morph].POSITION]);
    return weights.map((_, morph) =>
      Math.max(...boundsOf(morph).flatMap(({ min = [], max = [] }) => [...min, ...max].map(Math.abs))),
    );
  }

  /** The value that the clip gives a target. It is undefined if the clip has no channel for that target. */
  sample(clip: string, seconds: number, isTarget: (target: ChannelTarget) => boolean): number[] | undefined {
    const { channels = [], samplers = [] } = this.#animation(clip) ?? {};
    const channel = channels.find(({ target }) => isTarget(target));
    if (!channel) return undefined;
    const curve = this.#curveOf(samplers[channel.sampler], channel.target.path);
    const value = new Float64Array(curve.values.length / curve.seconds.length);
    sampleCurve(value, 0, curve, seconds);
    return [...value];
  }

  /** The bytes of a view that is not compressed, such as an image's. */
  bytesOf(view: number): Uint8Array {
    const { byteOffset = 0, byteLength } = this.json.bufferViews[view];
    return this.#binary.subarray(byteOffset, byteOffset + byteLength);
  }

  /** An `additive` clip is laid over the rest pose. Every mesh is shown, and the nodes of curves stay at the origin. */
  pose(clip: string, seconds: number, additive = false): BundlePose {
    const { nodes, meshes } = this.json;
    const locals = Float64Array.from(
      nodes.flatMap((node) => {
        const { translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] } = isPosed(node) ? node : {};
        return [...translation, ...rotation, ...scale];
      }),
    );
    const morphWeights = new Map(
      nodes.map(({ mesh }, node) => [node, Float64Array.from(meshes?.[mesh ?? -1]?.weights ?? [])]),
    );
    const { channels = [], samplers = [] } = this.#animation(clip) ?? {};
    for (const { sampler, target } of channels) {
      if (!isNodeTarget(target) || (target.path !== "weights" && !isPosed(nodes[target.node]))) continue;
      const { node, path } = target;
      const curve = this.#curveOf(samplers[sampler], path);
      const out =
        path === "weights"
          ? (morphWeights.get(node) ?? new Float64Array())
          : locals.subarray(node * TRS + JOINT_PATHS[path].offset).subarray(0, JOINT_PATHS[path].width);
      const rest = additive ? [...out] : undefined;
      sampleCurve(out, 0, curve, seconds);
      if (rest) out.set(withDifference(path, rest, out));
    }
    // In a bundle, nodes come after their parents.
    const worlds = new Float64Array(nodes.length * AFFINE);
    for (const [node, parent] of this.#parents.entries()) placeJoint(worlds, 0, node, parent, locals, node * TRS, true);
    return { worlds, morphWeights };
  }

  /** The world positions of a node's vertices, primitive after primitive. */
  vertices(node: number, pose: BundlePose): Float64Array {
    const own = this.json.nodes[node] ?? {};
    const [{ mesh = -1 }, skin] = [own, wornSkinOf(own)];
    const matrices = skin === undefined ? pose.worlds.subarray(node * AFFINE) : this.#skinMatrices(skin, pose);
    const parts = (this.json.meshes?.[mesh]?.primitives ?? []).map((primitive) =>
      this.#deform(primitive, this.#morphed(primitive, pose.morphWeights.get(node)), matrices),
    );
    const all = new Float64Array(parts.reduce((sum, part) => sum + part.length, 0));
    let at = 0;
    for (const part of parts) {
      all.set(part, at);
      at += part.length;
    }
    return all;
  }

  #animation(clip: string): AnimationJson | undefined {
    return this.json.animations?.find(({ name }) => name === clip);
  }

  #curveOf({ input, output, interpolation }: AnimationJson["samplers"][number], path: string): Curve {
    return { path, stepped: interpolation === "STEP", seconds: this.#read(input), values: this.#read(output) };
  }

  #morphed({ attributes, targets = [] }: PrimitiveJson, weights: Float64Array | undefined): Float64Array {
    const positions = Float64Array.from(this.#read(attributes.POSITION));
    for (const [index, target] of targets.entries()) {
      const weight = weights?.[index];
      if (!weight) continue;
      const offsets = this.#read(target.POSITION);
      for (let at = 0; at < positions.length; at++) positions[at] += offsets[at] * weight;
    }
    return positions;
  }

  #deform({ attributes }: PrimitiveJson, positions: Float64Array, m: Float64Array): Float64Array {
    const influences = this.#influences(attributes);
    const out = new Float64Array(positions.length);
    const add = (at: number, i: number, weight: number): void => {
      for (let k = 0; k < 3; k++) {
        out[at + k] +=
          (m[i + k] * positions[at] +
            m[i + 3 + k] * positions[at + 1] +
            m[i + 6 + k] * positions[at + 2] +
            m[i + 9 + k]) *
          weight;
      }
    };
    for (let vertex = 0; vertex * 3 < positions.length; vertex++) {
      if (influences.length === 0) add(vertex * 3, 0, 1);
      for (const [joints, weights] of influences) {
        for (let slot = vertex * 4; slot < vertex * 4 + 4; slot++)
          if (weights[slot] > 0) add(vertex * 3, joints[slot] * AFFINE, weights[slot]);
      }
    }
    return out;
  }

  /** The joints and the weights of each set of four. A mesh that is not skinned has none. */
  #influences(attributes: PrimitiveJson["attributes"]): [joints: Float32Array, weights: Float32Array][] {
    return [0, 1]
      .filter((set) => `JOINTS_${set}` in attributes)
      .map((set) => [this.#read(attributes[`JOINTS_${set}`]), this.#read(attributes[`WEIGHTS_${set}`])]);
  }

  #skinMatrices(skin: number, { worlds }: BundlePose): Float64Array {
    const { joints, inverseBindMatrices } = this.json.skins?.[skin] ?? { joints: [], inverseBindMatrices: 0 };
    const inverseBinds = this.#affines(inverseBindMatrices);
    const matrices = new Float64Array(joints.length * AFFINE);
    for (const [index, node] of joints.entries())
      multiply(matrices, index * AFFINE, worlds, node * AFFINE, inverseBinds, index * AFFINE);
    return matrices;
  }

  #affines(accessor: number): Float64Array {
    return new Float64Array(this.#read(accessor).filter((_, index) => index % 4 < 3));
  }

  #read(accessor: number): Float32Array {
    const values = this.#floats.get(accessor) ?? this.#reader.read(accessor);
    this.#floats.set(accessor, values);
    return values;
  }
}

function isPosed({ extras }: NodeJson): boolean {
  return extras?.hides === undefined && extras?.curve === undefined && extras?.costumes === undefined;
}

function wornSkinOf({ skin, extras }: NodeJson): number | undefined {
  return extras?.wornSkin ?? skin;
}

function withDifference(path: TrackPath, base: number[], delta: Float64Array): number[] {
  if (path === "rotation") return quaternionProduct(base, delta);
  return base.map((value, k) => (path === "scale" ? value * delta[k] : value + delta[k]));
}

/** A pack is a .glb with a skeleton and some clips, which a game loads after a character's bundle. */

import { AccessorReader, type Decoder } from "./accessor-reader.js";
import type { JointData } from "./character-data.js";
import { readGlb } from "./glb.js";
import { type AnimationJson, type ChannelTarget, type GltfJson, isNodeTarget } from "./gltf-json.js";

/** One channel of a clip, with its target in the character's bundle. */
export interface TargetedCurve {
  target: ChannelTarget;
  path: string;
  stepped: boolean;
  seconds: Float32Array;
  values: Float32Array;
}

export function curvesOf({ channels, samplers }: Omit<AnimationJson, "name">, reader: AccessorReader): TargetedCurve[] {
  return channels.map(({ sampler, target }) => {
    const { input, output, interpolation } = samplers[sampler];
    const keys = { seconds: reader.read(input), values: reader.read(output) };
    return { target, path: target.path, stepped: interpolation === "STEP", ...keys };
  });
}

export class Pack {
  readonly #json: GltfJson;
  readonly #reader: AccessorReader;

  constructor(bytes: Uint8Array, decoder?: Decoder) {
    const glb = readGlb<GltfJson>(bytes);
    this.#json = glb.json;
    this.#reader = new AccessorReader(glb, decoder);
  }

  get clips(): string[] {
    return this.#json.animations?.map(({ name }) => name) ?? [];
  }

  /** The pack's nodes are the character's joints, in their order. A channel that stays at rest has no curve. */
  curvesOf(clip: string, joints: readonly JointData[]): TargetedCurve[] {
    const { channels = [], samplers = [], extras } = this.#json.animations?.find(({ name }) => name === clip) ?? {};
    const inBundle = channels.map(({ sampler, target }) => ({
      sampler,
      target: isNodeTarget(target) ? { ...target, node: joints[target.node].node } : target,
    }));
    return curvesOf({ channels: [...inBundle, ...(extras?.bundleChannels ?? [])], samplers }, this.#reader);
  }
}

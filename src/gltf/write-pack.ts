/** Writes a pack. It holds nothing of the character but its joints and the clips, so that others can share the file. */

import type { Skeleton } from "../clip/skeleton.js";
import { writeGlb } from "../format/glb.js";
import { type AnimationJson, type GltfJson, isNodeTarget } from "../format/gltf-json.js";
import { animationOf } from "./animation-json.js";
import { KeyBuffers } from "./key-buffers.js";
import type { Encoder } from "./packers.js";
import type { Channel } from "./property-channels.js";
import { emptyGltf } from "./write-model.js";

export interface PackInput {
  name: string;
  skeleton: Skeleton;
  /** The joints of the skeleton that are not objects. */
  bones: readonly number[];
  /** Their targets are in the character's bundle. Each clip has a channel of some bone. */
  clips: readonly { name: string; channels: readonly Channel[] }[];
  encoder?: Encoder;
}

export function writePack({ name, skeleton, bones, clips, encoder }: PackInput): Uint8Array {
  const joints = bones.map((joint) => ({
    ...skeleton.joints[joint],
    parent: bones.indexOf(skeleton.joints[joint].parent),
  }));
  const json: GltfJson = emptyGltf({ skeleton: { joints }, meshes: [], encoder });
  const buffers = new KeyBuffers(json);
  const animations = clips.map((clip): AnimationJson => {
    const { channels, samplers } = animationOf(clip.name, clip.channels, buffers);
    const own: AnimationJson["channels"] = [];
    const bundleChannels: AnimationJson["channels"] = [];
    for (const { sampler, target } of channels) {
      if (isNodeTarget(target) && bones.includes(target.node))
        own.push({ sampler, target: { ...target, node: bones.indexOf(target.node) } });
      else bundleChannels.push({ sampler, target });
    }
    return {
      name: clip.name,
      channels: own,
      samplers,
      extras: bundleChannels.length > 0 ? { bundleChannels } : undefined,
    };
  });
  const keys = buffers.finish(0, encoder);
  const roots = [...joints.keys()].filter((joint) => joints[joint].parent < 0);
  // The skin tells an engine that the nodes are bones.
  const skins = [{ joints: [...joints.keys()] }];
  return writeGlb(JSON.stringify({ ...json, scene: 0, scenes: [{ name, nodes: roots }], skins, animations }), keys);
}

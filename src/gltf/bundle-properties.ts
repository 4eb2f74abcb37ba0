/** Reads a bundle's visibility, material values and curves from the file's bytes alone, as a game would. */

import {
  ANIMATION_POINTER,
  type ChannelTarget,
  isNodeTarget,
  materialTarget,
  NODE_VISIBILITY,
} from "../format/gltf-json.js";
import { materialValue } from "../format/material-values.js";
import type { BundlePlayer } from "./bundle-player.js";

/** Reads one property in any bundle. It gives undefined if the bundle does not have the property's holder. */
export type PropertyReader = (player: BundlePlayer, clip: string, seconds: number) => number[] | undefined;

export function visibilityOf(mesh: string): PropertyReader {
  return (player, clip, seconds) => {
    const { nodes, meshes = [] } = player.json;
    const node = nodes.findIndex((each) => meshes[each.mesh ?? -1]?.name === mesh);
    if (node < 0) return undefined;
    return player.sample(clip, seconds, isPointer(`/nodes/${node}/extensions/${NODE_VISIBILITY}/visible`)) ?? [1];
  };
}

export function materialValueAt(
  player: BundlePlayer,
  clip: string,
  seconds: number,
  material: number,
  pointer: string,
): number[] {
  const { materials = [] } = player.json;
  return (
    player.sample(clip, seconds, isPointer(`/materials/${material}/${pointer}`)) ??
    materialValue(materials[material], pointer)
  );
}

/** The properties that the bundle's clips change, by their names in messages. */
export function animatedProperties({ json }: BundlePlayer): Map<string, PropertyReader> {
  const { nodes, meshes = [], materials = [], animations = [] } = json;
  const found = new Map<string, PropertyReader>();
  for (const { mesh = -1, extensions, extras } of nodes) {
    const { name = "" } = meshes[mesh] ?? {};
    if (extensions?.[NODE_VISIBILITY]?.visible) found.set(`visibility of ${name}`, visibilityOf(name));
    if (extras?.curve !== undefined) found.set(`curve ${extras.curve}`, curveOf(extras.curve));
  }
  for (const { material, pointer } of animations[0]?.channels.flatMap(({ target }) => materialTarget(target) ?? []) ??
    []) {
    const { name } = materials[material];
    const label = pointer.split("/").filter((part) => !/^(pbr|extensions|KHR_)/.test(part));
    found.set(`${label.join(" ")} of ${name}`, (player, clip, seconds) => {
      const own = player.json.materials?.findIndex((each) => each.name === name) ?? -1;
      return own < 0 ? undefined : materialValueAt(player, clip, seconds, own, pointer);
    });
  }
  return found;
}

function curveOf(name: string): PropertyReader {
  return (player, clip, seconds) =>
    player
      .sample(clip, seconds, (target) => isNodeTarget(target) && player.json.nodes[target.node].extras?.curve === name)
      ?.slice(0, 1);
}

function isPointer(pointer: string): (target: ChannelTarget) => boolean {
  return (target) => !isNodeTarget(target) && target.extensions[ANIMATION_POINTER]?.pointer === pointer;
}

/** Undoes what Clipwright adds to a bundle for loaders that lack extensions, so that a bundle can be a source. */

import { NODE_VISIBILITY } from "../../../format/gltf-json.js";
import type { FileJson, FileNode } from "./file-json.js";

/** A node whose channel stands for a value that is not a pose. */
export type Helper = { node: number } & ({ kind: "visibility"; mesh: number } | { kind: "curve"; name: string });

export function withoutHelpers(json: FileJson, parents: readonly number[]): { json: FileJson; helpers: Helper[] } {
  if (json.asset.generator !== "Clipwright") return { json, helpers: [] };
  const nodes = [...json.nodes];
  const helpers: Helper[] = [];
  const standIns = new Map<number, number>();
  for (const [node, { name, mesh, extras: { hides, curve } = {} }] of json.nodes.entries()) {
    if (typeof curve === "string") helpers.push({ kind: "curve", node, name: curve });
    if (typeof hides !== "number" || !nodes[hides] || parents[node] < 0) continue;
    const holder = parents[node];
    standIns.set(node, holder);
    helpers.push({ kind: "visibility", node, mesh: hides === node ? holder : hides });
    if (hides !== node) continue;
    nodes[holder] = { ...nodes[holder], name, mesh };
    nodes[node] = { ...nodes[node], name: undefined, mesh: undefined };
  }
  for (const [node, own] of nodes.entries()) if (own.extras?.costumes) nodes[node] = asWorn(own);
  const standIn = (node: number): number => standIns.get(node) ?? node;
  const animations = json.animations
    .filter(({ extras }) => !extras?.withoutPointers)
    .map((animation) => ({
      ...animation,
      channels: animation.channels
        .filter(({ target }) => !JSON.stringify(target).includes(NODE_VISIBILITY))
        .map(({ sampler, target }) => ({
          sampler,
          target: target.path === "weights" ? { ...target, node: standIn(target.node ?? -1) } : target,
        })),
    }));
  const skins = json.skins.map((skin) => ({ ...skin, joints: skin.joints.map(standIn) }));
  return { json: { ...json, nodes, skins, animations }, helpers };
}

/** A costume's mesh gets back its size and its skin. It stays hidden, unless the settings name it again. */
function asWorn(node: FileNode): FileNode {
  const { wornSkin } = node.extras ?? {};
  return { ...node, scale: undefined, skin: typeof wornSkin === "number" ? wornSkin : node.skin };
}

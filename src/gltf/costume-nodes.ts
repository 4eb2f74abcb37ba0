/**
 * Marks the meshes that only some costumes wear, and stows those that the default costume does not. A stowed mesh is
 * scaled to a point, which works in any loader, and takes no keys in any clip.
 */

import { readGlb, writeGlb } from "../format/glb.js";
import { type GltfJson, NODE_VISIBILITY, type NodeJson } from "../format/gltf-json.js";
import { type Costumes, DEFAULT_LOOK } from "../format/wardrobe.js";
import { useExtension } from "./edit-materials.js";
import { addNode, HIDDEN_SCALE, moveToLeaf } from "./hiding-nodes.js";
import type { WrittenModel } from "./write-model.js";

const POINT = [HIDDEN_SCALE, HIDDEN_SCALE, HIDDEN_SCALE];

export function isStowed({ extras }: NodeJson): boolean {
  return extras?.costumes?.includes(DEFAULT_LOOK) === false;
}

export function withCostumeNodes(model: WrittenModel, costumes: Costumes): WrittenModel {
  const { json, binary } = readGlb<GltfJson>(model.glb);
  const moved = new Map<number, number>();
  let stowingSkin: number | undefined;
  for (const [mesh, { node }] of model.meshes.entries()) {
    const wearers = Object.keys(costumes).filter((name) => costumes[name].includes(json.meshes?.[mesh].name ?? ""));
    if (wearers.length === 0) continue;
    const { skin } = json.nodes[node];
    // What is attached to a rigid mesh's object has to stay, whichever costume is worn.
    if (skin === undefined) moved.set(node, moveToLeaf(json, node));
    const own = json.nodes[moved.get(node) ?? node];
    own.extras = { costumes: wearers };
    if (!isStowed(own)) continue;
    own.extensions = { [NODE_VISIBILITY]: { visible: false } };
    useExtension(json, NODE_VISIBILITY);
    if (skin === undefined) own.scale = POINT;
    else {
      stowingSkin ??= addStowingSkin(json, skin);
      own.extras.wornSkin = skin;
      own.skin = stowingSkin;
    }
  }
  const nodeOf = (node: number): number => moved.get(node) ?? node;
  return {
    ...model,
    glb: writeGlb(JSON.stringify(json), [binary]),
    meshes: model.meshes.map((mesh) => ({ ...mesh, node: nodeOf(mesh.node) })),
    morphNodes: model.morphNodes.map(nodeOf),
  };
}

/** A skin may not list a node twice, so each joint gets a stand-in of its own, all at the first one's point. */
function addStowingSkin(json: GltfJson, wornSkin: number): number {
  const { skins = [] } = json;
  const first = addNode(json, 0, { name: "stowed", scale: POINT });
  const others = skins[wornSkin].joints.slice(1).map((_, at) => addNode(json, first, { name: `stowed${at + 1}` }));
  return skins.push({ ...skins[wornSkin], joints: [first, ...others] }) - 1;
}

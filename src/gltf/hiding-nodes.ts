/**
 * Adds the nodes that hide a mesh by being scaled to nothing, which works in any loader. They are leaves, so that what
 * is attached to a hidden object stays where it is.
 */

import type { RigNode } from "../clip/rig.js";
import type { Skeleton } from "../clip/skeleton.js";
import { type GltfJson, NODE_VISIBILITY, type NodeJson } from "../format/gltf-json.js";
import { affine, inverse, POSITION, transformPoint } from "../math/affine.js";
import { freeName } from "../passes/make-skeleton.js";
import { useExtension } from "./edit-materials.js";

/** Some engines cannot take a matrix with no scale at all apart. */
export const HIDDEN_SCALE = 1e-6;

export interface HidingNodes {
  /** The node that has the mesh. */
  meshNode: number;
  /** For a skinned mesh, one for each of the rig nodes that it is skinned to. Otherwise it is the mesh's own node. */
  leaves: number[];
}

interface HiddenMesh {
  node: number;
  skinnedTo: readonly number[];
  isShownAtRest: boolean;
}

export function addHidingNodes(
  json: GltfJson,
  { node, skinnedTo, isShownAtRest }: HiddenMesh,
  rigNodes: readonly RigNode[],
  { carriers }: Skeleton,
): HidingNodes {
  const own = json.nodes[node];
  const { name = "", extras } = own;
  const scale = isShownAtRest ? undefined : [HIDDEN_SCALE, HIDDEN_SCALE, HIDDEN_SCALE];
  const skin = json.skins?.[extras?.wornSkin ?? own.skin ?? -1];
  let added: HidingNodes;
  if (skin) {
    const [x, y, z] = rigNodes[skinnedTo[0]].rest.slice(POSITION);
    const leaves = skinnedTo.map((joint, at) => {
      const gathered =
        isShownAtRest || at === 0 ? undefined : transformPoint(inverse(affine(rigNodes[joint].rest)), 0, x, y, z);
      const leaf = { name: `${json.nodes[carriers[joint]].name}_${name}`, translation: gathered, scale };
      return addNode(json, carriers[joint], { ...leaf, extras: { hides: node } });
    });
    const leafOf = new Map(skinnedTo.map((joint, at) => [carriers[joint], leaves[at]]));
    if (extras?.wornSkin === undefined) own.skin = json.skins?.length;
    else extras.wornSkin = json.skins?.length;
    json.skins?.push({ ...skin, joints: skin.joints.map((joint) => leafOf.get(joint) ?? joint) });
    added = { meshNode: node, leaves };
  } else {
    const leaf = moveToLeaf(json, node);
    Object.assign(json.nodes[leaf], { scale, extras: { hides: leaf } });
    added = { meshNode: leaf, leaves: [leaf] };
  }
  // This stays true at rest, or a loader that knows this extension but no pointers would never show the mesh.
  json.nodes[added.meshNode].extensions = { [NODE_VISIBILITY]: { visible: true } };
  useExtension(json, NODE_VISIBILITY);
  return added;
}

/** Puts a rigid mesh on a new child of its node. That takes the name too, since a game finds the mesh by its name. */
export function moveToLeaf(json: GltfJson, node: number): number {
  const { name = "", mesh } = json.nodes[node];
  Object.assign(json.nodes[node], { name: unusedName(json, `${name}_holder`), mesh: undefined });
  return addNode(json, node, { name, mesh });
}

/** With a parent of -1, the node is a root of the scene. */
export function addNode(json: GltfJson, parent: number, node: NodeJson): number {
  const index = json.nodes.push({ ...node, name: unusedName(json, node.name ?? "") }) - 1;
  if (parent < 0) json.scenes?.[0].nodes.push(index);
  else json.nodes[parent].children = [...(json.nodes[parent].children ?? []), index];
  return index;
}

function unusedName({ nodes }: GltfJson, wanted: string): string {
  return freeName(wanted, new Set(nodes.map(({ name = "" }) => name)));
}

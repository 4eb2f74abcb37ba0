import { type Object3D, Skeleton, type SkinnedMesh } from "three";
import type { GltfJson } from "../format/gltf-json.js";
import { partsOf } from "./parts.js";

/** A node whose mesh only some costumes wear. */
export interface CostumeNode {
  node: number;
  costumes: string[];
  /** For a skinned mesh that the bundle has stowed, the nodes that it is really skinned to. */
  joints?: number[];
}

export function costumeNodesOf({ nodes, skins = [] }: GltfJson): CostumeNode[] {
  return nodes.flatMap(({ extras: { costumes, wornSkin = -1 } = {} }, node) =>
    costumes ? { node, costumes, joints: skins[wornSkin]?.joints } : [],
  );
}

/** Shows a mesh of one copy of a model while its costume is worn and the pose does not hide it. */
export class Costumes {
  readonly #all: readonly CostumeNode[];
  readonly #nodes: readonly Object3D[];
  /** By node, 1 if the costume hides it, and 1 if the pose does. */
  readonly #unworn: Uint8Array;
  readonly #hidden: Uint8Array;

  constructor(all: readonly CostumeNode[], nodes: readonly Object3D[]) {
    this.#all = all;
    this.#nodes = nodes;
    this.#unworn = new Uint8Array(nodes.length);
    this.#hidden = new Uint8Array(nodes.length);
    for (const each of all) unstow(each, nodes);
  }

  wear(costume: string): void {
    for (const { node, costumes } of this.#all) {
      this.#unworn[node] = Number(!costumes.includes(costume));
      this.setShown(node, !this.#hidden[node]);
    }
  }

  /** Takes what the pose says of a node. */
  setShown(node: number, isShown: boolean): void {
    this.#hidden[node] = isShown ? 0 : 1;
    this.#nodes[node].visible = isShown && !this.#unworn[node];
  }
}

/** Undoes how the bundle hides a mesh from plain loaders. */
function unstow({ node, joints }: CostumeNode, nodes: readonly Object3D[]): void {
  nodes[node].scale.setScalar(1);
  if (!joints) return;
  const bones = joints.map((joint) => nodes[joint]) as Skeleton["bones"];
  let skeleton: Skeleton | undefined;
  for (const part of (partsOf(nodes[node]) as SkinnedMesh[]).filter(({ isSkinnedMesh }) => isSkinnedMesh)) {
    skeleton ??= new Skeleton(bones, part.skeleton.boneInverses);
    part.bind(skeleton, part.bindMatrix);
  }
}

import type { Mesh, Object3D } from "three";

/** The key in `userData` under which an object has its node's index. Cloning keeps it. */
export const NODE_INDEX = "clipwrightNode";

/** A mesh with several materials is a group of meshes in three.js. */
export function partsOf(node: Object3D): Mesh[] {
  return [node, ...node.children.filter((child) => !(NODE_INDEX in child.userData))] as Mesh[];
}

export function meshesIn(scene: Object3D): Mesh[] {
  return scene.getObjectsByProperty("isMesh", true) as Mesh[];
}

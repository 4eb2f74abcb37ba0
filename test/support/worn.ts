import { Box3, type Material, type Mesh, type MeshStandardMaterial, type Object3D, Vector3 } from "three";

/** Each mesh that three.js would draw larger than a point, by name: the box around it, and its material. */
export function drawnIn(root: Object3D) {
  const drawn: Record<string, { box: number[]; material: MeshStandardMaterial }> = {};
  root.updateMatrixWorld(true);
  root.traverseVisible((part) => {
    const mesh = part as Mesh<Mesh["geometry"], Material>;
    if (!mesh.isMesh) return;
    const points = Array.from({ length: mesh.geometry.attributes.position.count }, (_, at) =>
      mesh.getVertexPosition(at, new Vector3()).applyMatrix4(mesh.matrixWorld),
    );
    const { min, max } = new Box3().setFromPoints(points);
    if (min.distanceTo(max) > 1e-4)
      drawn[mesh.name] = { box: [...min, ...max], material: mesh.material as MeshStandardMaterial };
  });
  return drawn;
}

export function namesDrawnIn(root: Object3D): string[] {
  return Object.keys(drawnIn(root)).sort();
}

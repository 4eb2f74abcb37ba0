import type { Box } from "clipwright/runtime";
import * as THREE from "three";

const DOME = new THREE.SphereGeometry(1, 16, 8, 0, 2 * Math.PI, 0, Math.PI / 2);
const TUBE = new THREE.CylinderGeometry(1, 1, 1, 16, 1, true);
const UP = new THREE.Vector3(0, 1, 0);
const along = new THREE.Vector3();

/** Draws boxes over everything else. Add it to a character's object, since boxes are in the character's space. */
export class BoxView extends THREE.Group {
  readonly #material: THREE.Material;

  constructor(color: THREE.ColorRepresentation, opacity: number) {
    super();
    this.#material = new THREE.MeshBasicMaterial({ color, opacity, transparent: true, depthTest: false });
  }

  show(boxes: readonly Box<unknown>[]): void {
    while (this.children.length < boxes.length) this.add(this.#makeCapsule());
    for (const [index, capsule] of this.children.entries()) {
      capsule.visible = index < boxes.length;
      if (capsule.visible) stretchOver(capsule, boxes[index]);
    }
  }

  #makeCapsule(): THREE.Object3D {
    const [start, tube, end] = [DOME, TUBE, DOME].map((geometry) => new THREE.Mesh(geometry, this.#material));
    start.rotation.x = Math.PI;
    return new THREE.Object3D().add(start, tube, end);
  }
}

function stretchOver(capsule: THREE.Object3D, { from, to, radius }: Box<unknown>): void {
  const [, tube, end] = capsule.children;
  capsule.position.fromArray(from);
  const radii = along.fromArray(to).sub(capsule.position).length() / radius;
  capsule.quaternion.setFromUnitVectors(UP, radii > 0 ? along.normalize() : UP);
  capsule.scale.setScalar(radius);
  tube.visible = radii > 0;
  tube.scale.y = end.position.y = radii;
  tube.position.y = radii / 2;
}

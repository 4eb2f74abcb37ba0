/** Plain three.js: the stage, the peaks behind it and the light. The sky is the page's background. */

import * as THREE from "three";
import { type Floor, GROUND, PLATFORMS } from "../game/stage.js";

const HAZE = 0xc9a2c4;

export function makeScene(): THREE.Scene {
  const scene = new THREE.Scene();
  scene.fog = new THREE.Fog(HAZE, 16, 95);
  const sun = new THREE.DirectionalLight(0xffeedd, 2.4);
  sun.position.set(-5, 9, -3);
  sun.castShadow = true;
  sun.shadow.mapSize.setScalar(1024);
  sun.shadow.normalBias = 0.03;
  return scene.add(
    sun,
    new THREE.HemisphereLight(0xdfe6ff, 0x9a7f8a, 1.9),
    slab(GROUND, { top: 0, height: 0.16, depth: 3, color: 0x74b358 }),
    ...[0x8d6e63, 0x7b5f5c, 0x6a5358, 0x594855].map((color, layer) =>
      slab(GROUND, { top: 0.16 + 0.4 * layer * layer, height: 12, depth: 2.8 + 0.04 * layer, color }),
    ),
    ...PLATFORMS.map((floor) => slab(floor, { top: 0, height: 0.12, depth: 1.1, color: 0xe8c58f })),
    ...makePeaks(),
  );
}

/** A block as wide as a floor, whose top is `top` metres under it. */
function slab(floor: Floor, { top, height, depth, color }: Record<"top" | "height" | "depth" | "color", number>) {
  const mesh = new THREE.Mesh(
    new THREE.BoxGeometry(depth, height, 2 * floor.halfWidth),
    new THREE.MeshLambertMaterial({ color }),
  );
  mesh.position.set(0, floor.y - top - height / 2, floor.z);
  mesh.receiveShadow = true;
  return mesh;
}

function makePeaks(): THREE.Mesh[] {
  const geometry = new THREE.ConeGeometry(26, 30, 6);
  const material = new THREE.MeshLambertMaterial({ color: 0x3f4585, flatShading: true });
  return Array.from({ length: 21 }, (_, k) => {
    const peak = new THREE.Mesh(geometry, material);
    peak.position.set(26 + 14 * (k % 3), -18 + 0.5 * (k % 3) + 1.5 * Math.sin(k * k), 4.5 * (k - 10));
    peak.rotation.y = k;
    return peak;
  });
}

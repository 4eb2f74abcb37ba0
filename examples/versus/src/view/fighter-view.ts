import { BoxBuffer } from "clipwright/runtime";
import type { Instance, ThreeCharacter } from "clipwright/three";
import * as THREE from "three";
import type { Brawler } from "../game/brawler.js";
import type { Fighter } from "../game/fighter.js";
import { BoxView } from "./box-view.js";

const SHAKE_METRES = 0.03;
const boxes = new BoxBuffer();

/** Draws a fighter from its present state alone. It remembers nothing, so a rollback leaves no stale effect behind. */
export class FighterView {
  readonly object: THREE.Object3D;
  readonly #instance: Instance<Brawler>;
  readonly #pose: Float32Array;
  readonly #hurtboxes = new BoxView(0xffe14d, 0.3);
  readonly #hitboxes = new BoxView(0xff1f3d, 0.65);
  readonly #spark = makeSpark();
  readonly #halo: THREE.Mesh;

  constructor(model: ThreeCharacter<Brawler>, color: THREE.ColorRepresentation) {
    this.#instance = model.createInstance();
    this.#pose = model.character.createPose();
    this.object = this.#instance.object;
    this.object.traverse((part) => {
      if (!(part instanceof THREE.Mesh)) return;
      part.castShadow = true;
      part.material = part.material.clone();
      part.material.emissive.set(color).multiplyScalar(0.14);
    });
    const paint = new THREE.MeshBasicMaterial({ color });
    const marker = new THREE.Mesh(new THREE.ConeGeometry(0.11, 0.16, 4).rotateX(Math.PI).translate(0, 1.82, 0), paint);
    this.#halo = new THREE.Mesh(new THREE.CylinderGeometry(0.55, 0.4, 0.08).translate(0, -0.04, 0), paint);
    this.object.add(marker, this.#halo, this.#spark, this.#hurtboxes, this.#hitboxes);
  }

  show({ body, player, isRespawning }: Fighter, showsBoxes: boolean): void {
    player.samplePose(this.#pose);
    this.#instance.show(this.#pose);
    this.#hurtboxes.show(showsBoxes ? player.hurtboxes(boxes) : []);
    const hitboxes = player.hitboxes(boxes);
    this.#hitboxes.show(showsBoxes ? hitboxes : []);
    this.#halo.visible = isRespawning;

    // In a hitpause the attacker's hitbox flashes, and the victim shakes.
    const isPaused = body.hitpause > 0;
    this.#spark.visible = isPaused && hitboxes.length > 0;
    if (this.#spark.visible) {
      this.#spark.position.fromArray(hitboxes[0].to);
      this.#spark.scale.setScalar(0.12 + 0.035 * body.hitpause);
    }
    const shake = isPaused && !this.#spark.visible ? SHAKE_METRES * (-1) ** body.hitpause : 0;
    this.object.position.set(0, body.y, body.z + shake);
    this.object.rotation.y = player.facing < 0 ? Math.PI : 0;
  }
}

function makeSpark(): THREE.Mesh {
  const points = Array.from({ length: 16 }, (_, k) =>
    new THREE.Vector2(k % 2 ? 0.3 : k % 4 ? 0.7 : 1, 0).rotateAround(new THREE.Vector2(), 0.3 + (k * Math.PI) / 8),
  );
  return new THREE.Mesh(
    new THREE.ShapeGeometry(new THREE.Shape(points)).rotateY(Math.PI / 2),
    new THREE.MeshBasicMaterial({ color: 0xfffbe0, side: THREE.DoubleSide, depthTest: false, transparent: true }),
  );
}

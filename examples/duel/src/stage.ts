import * as THREE from "three";
import { ARENA_METRES, heightAt } from "./ground.js";

const SKY = 0xbcd9f2;
const SPARK_SECONDS = 0.25;

/** Plain three.js: the ground, the light, the camera and a spark. */
export class Stage {
  readonly scene = new THREE.Scene();
  readonly #camera = new THREE.PerspectiveCamera(35, 1, 0.1, 60);
  readonly #renderer: THREE.WebGLRenderer;
  readonly #sun = new THREE.DirectionalLight(0xfff1d8, 2.6);
  readonly #focus = new THREE.Vector3();
  readonly #view = new THREE.Frustum();
  readonly #spark = new THREE.Mesh(
    new THREE.OctahedronGeometry(0.1),
    new THREE.MeshBasicMaterial({ color: 0xfff3a0, depthTest: false, transparent: true }),
  );
  #sparkLeft = 0;

  constructor(canvas: HTMLCanvasElement) {
    this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.#renderer.shadowMap.enabled = true;
    this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.setScalar(1024);
    this.#sun.shadow.normalBias = 0.03;
    this.scene.background = new THREE.Color(SKY);
    this.scene.fog = new THREE.Fog(SKY, 9, 24);
    const sky = new THREE.HemisphereLight(0xe4f0ff, 0x9aa080, 2);
    this.scene.add(sky, this.#sun, this.#sun.target, this.#spark, makeGround(), ...makeTrees());
    const resize = (): void => {
      this.#renderer.setPixelRatio(devicePixelRatio);
      this.#renderer.setSize(innerWidth, innerHeight, false);
      this.#camera.aspect = innerWidth / innerHeight;
      this.#camera.updateProjectionMatrix();
    };
    addEventListener("resize", resize);
    resize();
  }

  /** Whether a knight who stands there, or its shadow, was in the last picture. */
  sees({ position }: THREE.Object3D): boolean {
    return this.#view.intersectsSphere(new THREE.Sphere(position, 2.5));
  }

  sparkAt(object: THREE.Object3D): void {
    object.getWorldPosition(this.#spark.position);
    this.#sparkLeft = SPARK_SECONDS;
  }

  draw(seconds: number, hero: THREE.Object3D, rival: THREE.Object3D, closeUp: number): void {
    const between = rival.position.clone().sub(hero.position).multiplyScalar(0.5).clampLength(0, 1.5);
    this.#focus.lerp(between.add(hero.position), 1 - Math.exp(-6 * seconds));
    const { x, y, z } = this.#focus;
    const camera = this.#camera;
    camera.position.set(x, y + 2.1 - 0.7 * closeUp, z + 5.4 - 1.2 * closeUp);
    camera.lookAt(x, y + 0.85, z);
    this.#sun.position.set(x - 3, y + 7, z + 4);
    this.#sun.target.position.copy(this.#focus);
    this.#sparkLeft = Math.max(this.#sparkLeft - seconds, 0);
    this.#spark.scale.setScalar(this.#sparkLeft / SPARK_SECONDS);
    this.#renderer.render(this.scene, camera);
    this.#view.setFromProjectionMatrix(camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse));
  }
}

/** Gives a model shadows, and a material of its own in this tint. */
export function dress(model: THREE.Object3D, tint: THREE.ColorRepresentation): void {
  model.traverse((part) => {
    if (!(part instanceof THREE.Mesh)) return;
    part.castShadow = true;
    part.material = part.material.clone();
    part.material.color.set(tint);
  });
}

function makeGround(): THREE.Mesh {
  const geometry = new THREE.PlaneGeometry(48, 48, 144, 144).rotateX(-Math.PI / 2);
  const { position } = geometry.attributes;
  const [low, high, colour] = [0x3f7d3c, 0x9cc25a, 0].map((tone) => new THREE.Color(tone));
  const colours: number[] = [];
  for (let k = 0; k < position.count; k++) {
    position.setY(k, heightAt(position.getX(k), position.getZ(k)));
    colours.push(...colour.lerpColors(low, high, 0.5 + position.getY(k) * 1.7 + 0.06 * Math.sin(k * k)));
  }
  geometry.setAttribute("color", new THREE.Float32BufferAttribute(colours, 3));
  const ground = new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ vertexColors: true, flatShading: true }));
  ground.receiveShadow = true;
  return ground;
}

/** Round the far half of the arena, where they hide nothing. */
function makeTrees(): THREE.Mesh[] {
  const geometry = new THREE.ConeGeometry(0.7, 2.4, 7).translate(0, 1, 0);
  const material = new THREE.MeshLambertMaterial({ color: 0x2c6b4a, flatShading: true });
  return Array.from({ length: 41 }, (_, k) => {
    const tree = new THREE.Mesh(geometry, material);
    tree.position.setFromCylindricalCoords(ARENA_METRES + 2.5 + Math.sin(k * k), Math.PI * (0.5 + k / 40), 0);
    tree.position.y = heightAt(tree.position.x, tree.position.z);
    tree.scale.setScalar(1 + 0.3 * Math.sin(5 * k));
    return tree;
  });
}

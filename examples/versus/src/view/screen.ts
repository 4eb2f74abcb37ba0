import type { ThreeCharacter } from "clipwright/three";
import * as THREE from "three";
import type { Brawler } from "../game/brawler.js";
import type { Match } from "../game/match.js";
import { FighterView } from "./fighter-view.js";
import { makeScene } from "./scenery.js";

const COLORS = [0xff6b4a, 0x3d9bff];
const FIELD_DEGREES = 30;
/** How much the camera shows round the fighters, in metres. */
const MARGIN = 2.3;

/** What one player sees: a copy of the match, through a camera that keeps both fighters in view. */
export class Screen {
  readonly #renderer: THREE.WebGLRenderer;
  readonly #scene = makeScene();
  readonly #camera = new THREE.PerspectiveCamera(FIELD_DEGREES, 1, 0.5, 150);
  readonly #views: FighterView[];

  constructor(canvas: HTMLCanvasElement, model: ThreeCharacter<Brawler>) {
    this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true });
    this.#renderer.shadowMap.enabled = true;
    this.#views = COLORS.map((color) => new FighterView(model, color));
    this.#scene.add(...this.#views.map(({ object }) => object));
    this.#camera.position.set(-16, 3, 0);
    // From -X, the fight's +Z is to the right.
    this.#camera.lookAt(0, 1, 0);
    const resize = (): void => {
      this.#renderer.setPixelRatio(devicePixelRatio);
      this.#renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
      this.#camera.aspect = canvas.clientWidth / canvas.clientHeight;
      this.#camera.updateProjectionMatrix();
    };
    addEventListener("resize", resize);
    resize();
  }

  draw(match: Match, seconds: number, showsBoxes: boolean): void {
    for (const [side, view] of this.#views.entries()) view.show(match.fighters[side], showsBoxes);
    this.#follow(match, seconds);
    this.#renderer.render(this.#scene, this.#camera);
  }

  #follow({ fighters: [{ body: a }, { body: b }] }: Match, seconds: number): void {
    const camera = this.#camera;
    const halfHeight = Math.max(Math.abs(a.y - b.y) / 2 + MARGIN, (Math.abs(a.z - b.z) / 2 + MARGIN) / camera.aspect);
    const distance = halfHeight / Math.tan(THREE.MathUtils.degToRad(FIELD_DEGREES / 2));
    // The centre is low on the bodies, which keeps the feet clear of the damage panels.
    const centre = new THREE.Vector3(0, (a.y + b.y) / 2 + 0.6, (a.z + b.z) / 2);
    const wanted = centre.addScaledVector(camera.getWorldDirection(new THREE.Vector3()), -distance);
    camera.position.lerp(wanted, 1 - Math.exp(-5 * seconds));
  }
}

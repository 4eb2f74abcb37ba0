import { type Camera, MathUtils, MOUSE, OrthographicCamera, PerspectiveCamera, Vector3 } from "three";
import { OrbitControls } from "three/examples/jsm/controls/OrbitControls.js";
import { type Shot, shotOf } from "./shot.js";

const FIELD_OF_VIEW = 30;
// The view is from the character's right, so that the character faces the right of the screen.
const SIDE_ON = new Vector3(-1, 0, 0);
const THREE_QUARTERS = new Vector3(-1, 0.28, 0.75).normalize();

/** An orbiting camera, and a game camera that only pans and zooms. Each keeps its place while the other is used. */
export class Cameras {
  readonly #orbit = new PerspectiveCamera(FIELD_OF_VIEW);
  readonly #side = new OrthographicCamera();
  readonly #controls: OrbitControls[];
  #aspect = 1;
  #fitted?: Parameters<Cameras["fit"]>;
  /** True if the viewer has moved a camera since the last fit. */
  isPlacedByHand = false;

  constructor(canvas: HTMLElement, onMove: () => void) {
    this.#controls = [this.#orbit, this.#side].map((camera) => new OrbitControls(camera, canvas));
    for (const controls of this.#controls) {
      controls.addEventListener("start", () => {
        this.isPlacedByHand = true;
      });
      controls.addEventListener("change", () => {
        this.#keepDepthRange();
        onMove();
      });
    }
    const [orbit, side] = this.#controls;
    // The middle button orbits in Blender.
    orbit.mouseButtons.MIDDLE = MOUSE.ROTATE;
    side.mouseButtons.LEFT = side.mouseButtons.MIDDLE = MOUSE.PAN;
    side.enableRotate = false;
  }

  get current(): Camera {
    return this.#controls[1].enabled ? this.#side : this.#orbit;
  }

  /** The distance from the current camera to the point that it looks at. */
  get distance(): number {
    return this.#controls[this.#controls[1].enabled ? 1 : 0].getDistance();
  }

  use(isSideOn: boolean): void {
    this.#controls[0].enabled = !isSideOn;
    this.#controls[1].enabled = isSideOn;
  }

  resize(aspect: number): void {
    this.#aspect = this.#orbit.aspect = aspect;
    if (this.#fitted && !this.isPlacedByHand) this.fit(...this.#fitted);
    else this.#project();
  }

  /** Shows all of `points`. Each camera takes its view of `usual` if that shows them too. */
  fit(points: readonly Vector3[], usual?: readonly Vector3[]): void {
    if (points.length === 0) return;
    this.#fitted = [points, usual];
    this.isPlacedByHand = false;
    const lens = { aspect: this.#aspect, slope: Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2)) };
    const orbit = shotOf({ ...lens, from: THREE_QUARTERS, isFlat: false }, points, usual);
    const side = shotOf({ ...lens, from: SIDE_ON, isFlat: true }, points, usual);
    Object.assign(this.#side, { top: side.halfHeight, bottom: -side.halfHeight, zoom: 1 });
    this.#place(this.#controls[0], orbit);
    this.#place(this.#controls[1], side);
    this.#project();
  }

  #place(controls: OrbitControls, { eye, target }: Shot): void {
    controls.object.position.copy(eye);
    controls.target.copy(target);
    controls.update();
  }

  #project(): void {
    this.#side.right = this.#side.top * this.#aspect;
    this.#side.left = -this.#side.right;
    this.#keepDepthRange();
  }

  /** Moves both cameras by the same amount, and keeps their angles. */
  shift(by: Vector3): void {
    for (const controls of this.#controls) {
      controls.object.position.add(by);
      controls.target.add(by);
      controls.update();
    }
  }

  /** Updates the near and far planes, so that no zoom clips the character away. */
  #keepDepthRange(): void {
    for (const [index, camera] of [this.#orbit, this.#side].entries()) {
      const distance = this.#controls[index].getDistance();
      [camera.near, camera.far] = [distance / 50, Math.max(distance, this.#side.top) * 20];
      camera.updateProjectionMatrix();
    }
  }
}

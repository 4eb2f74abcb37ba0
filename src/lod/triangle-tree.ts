import { pickRows } from "../math/pick-rows.js";
import { squaredToTriangle } from "../math/point-to-triangle.js";

const LEAF = 4;
const BOX = 6;
const BITS_PER_AXIS = 9;

/**
 * Finds the nearest of a mesh's triangles, in any pose. Triangles that are near each other at rest stay near, so the
 * tree keeps its shape, and only its boxes follow the pose. Node n has the children 2n and 2n + 1.
 */
export class TriangleTree {
  /** The triangle that the last search ended on. */
  found = 0;
  readonly #triangles: Uint32Array;
  readonly #leaves: number;
  readonly #boxes: Float32Array;
  #positions: Float32Array;
  #isFitted = false;
  #least = 0;

  constructor(triangles: Uint32Array, rest: Float32Array) {
    this.#triangles = pickRows(triangles, 3, mortonOrder(triangles, rest));
    this.#leaves = 2 ** Math.ceil(Math.log2(Math.max(1, triangles.length / 3 / LEAF)));
    this.#boxes = new Float32Array(this.#leaves * 2 * BOX);
    this.#positions = rest;
  }

  pose(positions: Float32Array): void {
    this.#positions = positions;
    this.#isFitted = false;
  }

  /**
   * The squared distance to the nearest triangle, or to any that is within the squared distance `enough`. The search
   * starts with the triangle `guess`, and usually ends there.
   */
  search(x: number, y: number, z: number, guess: number, enough: number): number {
    this.found = guess;
    this.#least = this.#toTriangle(guess, x, y, z);
    if (this.#least > enough) {
      if (!this.#isFitted) this.#fit();
      this.#descend(1, x, y, z, enough);
    }
    return this.#least;
  }

  #descend(node: number, x: number, y: number, z: number, enough: number): void {
    if (node >= this.#leaves) {
      const first = (node - this.#leaves) * LEAF;
      for (let triangle = first; triangle < Math.min(first + LEAF, this.#triangles.length / 3); triangle++) {
        const squared = this.#toTriangle(triangle, x, y, z);
        if (squared >= this.#least) continue;
        this.#least = squared;
        this.found = triangle;
      }
      return;
    }
    const left = this.#toBox(node * 2, x, y, z);
    const right = this.#toBox(node * 2 + 1, x, y, z);
    const nearer = node * 2 + Number(right < left);
    if (Math.min(left, right) < this.#least) this.#descend(nearer, x, y, z, enough);
    if (this.#least > enough && Math.max(left, right) < this.#least) this.#descend(nearer ^ 1, x, y, z, enough);
  }

  #toTriangle(triangle: number, x: number, y: number, z: number): number {
    const corners = this.#triangles;
    const at = triangle * 3;
    return squaredToTriangle(x, y, z, this.#positions, corners[at] * 3, corners[at + 1] * 3, corners[at + 2] * 3);
  }

  #toBox(node: number, x: number, y: number, z: number): number {
    const boxes = this.#boxes;
    const at = node * BOX;
    return (
      Math.max(0, boxes[at] - x, x - boxes[at + 3]) ** 2 +
      Math.max(0, boxes[at + 1] - y, y - boxes[at + 4]) ** 2 +
      Math.max(0, boxes[at + 2] - z, z - boxes[at + 5]) ** 2
    );
  }

  /** A leaf with no triangles gets a box that is inside out, and infinitely far from any point. */
  #fit(): void {
    const [boxes, corners, positions, leaves] = [this.#boxes, this.#triangles, this.#positions, this.#leaves];
    for (let leaf = 0; leaf < leaves; leaf++) {
      const end = Math.min((leaf + 1) * LEAF * 3, corners.length);
      for (let k = 0; k < 3; k++) {
        let low = Number.POSITIVE_INFINITY;
        let high = Number.NEGATIVE_INFINITY;
        for (let at = leaf * LEAF * 3; at < end; at++) {
          low = Math.min(low, positions[corners[at] * 3 + k]);
          high = Math.max(high, positions[corners[at] * 3 + k]);
        }
        boxes[(leaves + leaf) * BOX + k] = low;
        boxes[(leaves + leaf) * BOX + 3 + k] = high;
      }
    }
    for (let at = (leaves - 1) * BOX; at > 0; at -= BOX) {
      for (let k = 0; k < 3; k++) {
        boxes[at + k] = Math.min(boxes[at * 2 + k], boxes[at * 2 + BOX + k]);
        boxes[at + 3 + k] = Math.max(boxes[at * 2 + 3 + k], boxes[at * 2 + BOX + 3 + k]);
      }
    }
    this.#isFitted = true;
  }
}

/** The triangles in their order along a curve that fills space. */
function mortonOrder(triangles: Uint32Array, positions: Float32Array): Uint32Array {
  const count = triangles.length / 3;
  const low = positions.reduce((least, value) => Math.min(least, value), Number.POSITIVE_INFINITY);
  const size = positions.reduce((most, value) => Math.max(most, value - low), Number.MIN_VALUE);
  const keys = new Float64Array(count).map((_, triangle) => {
    let code = 0;
    for (let k = 0; k < 3; k++) {
      let sum = 0;
      for (let at = triangle * 3; at < triangle * 3 + 3; at++) sum += positions[triangles[at] * 3 + k] - low;
      const cell = Math.floor((sum / 3 / size) * (2 ** BITS_PER_AXIS - 1));
      for (let bit = 0; bit < BITS_PER_AXIS; bit++) code |= ((cell >> bit) & 1) << (bit * 3 + k);
    }
    return code * count + triangle;
  });
  return Uint32Array.from(keys.sort(), (key) => key % count);
}

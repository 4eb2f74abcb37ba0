import { length3 } from "../math/affine.js";

/** Finds the vertex that is nearest to a point, as long as it is within a radius. */
export class NearestVertex {
  /** The vertices in each cell of a grid. A cell is twice the radius wide, so a search looks in eight. */
  readonly #cells = new Map<number, number[]>();

  constructor(
    private readonly positions: Float32Array,
    private readonly radius: number,
  ) {
    for (let vertex = 0; vertex * 3 < positions.length; vertex++) {
      const cell = this.#cellOf(positions[vertex * 3], positions[vertex * 3 + 1], positions[vertex * 3 + 2]);
      const others = this.#cells.get(cell);
      if (others) others.push(vertex);
      else this.#cells.set(cell, [vertex]);
    }
  }

  /** Returns -1 if no vertex is near enough. */
  find(x: number, y: number, z: number): number {
    const { positions, radius } = this;
    let [nearest, least] = [-1, radius];
    for (let corner = 0; corner < 8; corner++) {
      const side = (bit: number): number => (corner & bit ? radius : -radius);
      for (const vertex of this.#cells.get(this.#cellOf(x + side(1), y + side(2), z + side(4))) ?? []) {
        const at = vertex * 3;
        const distance = length3(positions[at] - x, positions[at + 1] - y, positions[at + 2] - z);
        if (distance < least) [nearest, least] = [vertex, distance];
      }
    }
    return nearest;
  }

  /** Cells that are far apart may share a number, which only lengthens a search. */
  #cellOf(x: number, y: number, z: number): number {
    const step = (value: number): number => Math.floor(value / (2 * this.radius)) & 1023;
    return (step(x) << 20) | (step(y) << 10) | step(z);
  }
}

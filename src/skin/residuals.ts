import type { Skinning } from "../clip/mesh.js";
import { AFFINE, affine, determinant, dotAxes, invert, length3, longestAxis } from "../math/affine.js";
import { blendMatrices, type MeshPose } from "./posed-mesh.js";

// A skin that is squashed below this share of its size is not undone any further, since its morphs would be endless.
const LEAST_SCALE = 1e-3;

const [blended, squared, undone] = [affine(), affine(), affine()];

/** What the skin leaves for morphs to do in one pose, for some of a mesh's vertices. Each `take` writes it anew. */
export class Residuals {
  /** For each vertex, the offset in the object's space that brings it to its target once it is skinned. */
  readonly offsets: Float32Array;
  /** For each vertex, the most that skinning lengthens an offset, squared. */
  readonly gains: Float32Array;
  /** For each vertex, the matrix that takes a direction back to the object's space. Its last number is the skin's handedness. */
  readonly inverses: Float64Array;
  /** Whether some target could not be reached, because the skin was squashed flat. */
  wasFlattened = false;
  readonly #damping: number;

  constructor(
    private readonly skinning: Skinning,
    private readonly vertices: Uint32Array,
    bake: Float64Array,
  ) {
    this.offsets = new Float32Array(vertices.length * 3);
    this.gains = new Float32Array(vertices.length);
    this.inverses = new Float64Array(vertices.length * AFFINE);
    this.#damping = (longestAxis(bake, 0) * LEAST_SCALE) ** 2;
  }

  take({ matrices, positions, target }: MeshPose): void {
    const { vertices, offsets, inverses } = this;
    const m = blended;
    for (let row = 0; row < vertices.length; row++) {
      const at = vertices[row] * 3;
      blendMatrices(m, this.skinning, vertices[row], matrices);
      const x = positions[at];
      const y = positions[at + 1];
      const z = positions[at + 2];
      const dx = target[at] - (m[0] * x + m[3] * y + m[6] * z + m[9]);
      const dy = target[at + 1] - (m[1] * x + m[4] * y + m[7] * z + m[10]);
      const dz = target[at + 2] - (m[2] * x + m[5] * y + m[8] * z + m[11]);
      const o = row * AFFINE;
      this.#invert(row);
      for (let k = 0; k < 3; k++)
        offsets[row * 3 + k] = inverses[o + k] * dx + inverses[o + 3 + k] * dy + inverses[o + 6 + k] * dz;
    }
  }

  /** Whether `offsets`, or what is left of them, move no vertex further than `metres`. */
  areWithin(metres: number): boolean {
    const { offsets, gains } = this;
    for (let row = 0; row < gains.length; row++)
      if (length3(offsets[row * 3], offsets[row * 3 + 1], offsets[row * 3 + 2]) ** 2 * gains[row] > metres * metres)
        return false;
    return true;
  }

  #invert(row: number): void {
    const [m, o] = [blended, row * AFFINE];
    const xy = dotAxes(m, 0, 0, 1);
    const xz = dotAxes(m, 0, 0, 2);
    const yz = dotAxes(m, 0, 1, 2);
    const xx = dotAxes(m, 0, 0, 0);
    const yy = dotAxes(m, 0, 1, 1);
    const zz = dotAxes(m, 0, 2, 2);
    // This is Gershgorin's bound on the largest eigenvalue, which is exact for a skin that only turns.
    const gain = Math.max(
      xx + Math.abs(xy) + Math.abs(xz),
      yy + Math.abs(xy) + Math.abs(yz),
      zz + Math.abs(xz) + Math.abs(yz),
    );
    this.gains[row] = gain;
    const volume = determinant(m, 0);
    if (volume * volume <= gain * gain * this.#damping || !invert(this.inverses, o, m, 0)) {
      this.wasFlattened = true;
      squared.set([xx + this.#damping, xy, xz, xy, yy + this.#damping, yz, xz, yz, zz + this.#damping]);
      if (!invert(undone, 0, squared, 0)) undone.fill(0);
      for (let k = 0; k < 9; k++) {
        const [axis, part] = [Math.floor(k / 3), k % 3];
        this.inverses[o + k] = undone[part] * m[axis] + undone[3 + part] * m[3 + axis] + undone[6 + part] * m[6 + axis];
      }
    }
    this.inverses[o + AFFINE - 1] = volume < 0 ? -1 : 1;
  }
}

import { EigenvalueDecomposition } from "ml-matrix";

/** Finds the principal components of shapes that it sees one at a time, and keeps none of those shapes. */
export class PrincipalShapes {
  /** They have unit length and are perpendicular. Every shape so far is near to a blend of them. */
  #basis: Float32Array[] = [];
  /** The sums of the products of the shapes' coordinates in that basis. Row i has i + 1 of them. */
  #moments: number[][] = [];

  /** At most twice `most` shapes are held at a time. */
  constructor(private readonly most: number) {}

  /** Changes `shape` into what the basis leaves of it. `isSmall` says whether it can be ignored as it then is. */
  add(shape: Float32Array, isSmall: () => boolean): void {
    if (isSmall()) return;
    if (this.#basis.length >= this.most * 2) this.principal();
    const coordinates = this.#basis.map((axis) => removeAlong(shape, axis));
    if (!isSmall()) {
      // Rounding leaves a little along each axis, which matters once the rest is scaled up to unit length.
      for (const [at, axis] of this.#basis.entries()) coordinates[at] += removeAlong(shape, axis);
      const size = Math.sqrt(dot(shape, shape));
      this.#basis.push(shape.map((value) => value / size));
      this.#moments.push(Array(coordinates.push(size)).fill(0));
    }
    for (const [i, row] of this.#moments.entries())
      for (let j = 0; j <= i; j++) row[j] += coordinates[i] * coordinates[j];
  }

  /** Returns the strongest components, strongest first, and forgets the others. */
  principal(): Float32Array[] {
    const [basis, moments] = [this.#basis, this.#moments];
    if (basis.length === 0) return [];
    const square = basis.map((_, i) => basis.map((_, j) => moments[Math.max(i, j)][Math.min(i, j)]));
    const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(square, { assumeSymmetric: true });
    const order = [...basis.keys()].sort((a, b) => realEigenvalues[b] - realEigenvalues[a]).slice(0, this.most);
    this.#basis = order.map((column) => {
      const component = new Float32Array(basis[0].length);
      for (const [row, axis] of basis.entries()) addAlong(component, axis, eigenvectorMatrix.get(row, column));
      return component;
    });
    this.#moments = order.map((column, i) => [...Array(i).fill(0), realEigenvalues[column]]);
    return this.#basis;
  }
}

export function dot(a: Float32Array, b: Float32Array): number {
  // Three sums do not wait for each other.
  let [x, y, z] = [0, 0, 0];
  for (let at = 0; at < a.length; at += 3) {
    x += a[at] * b[at];
    y += a[at + 1] * b[at + 1];
    z += a[at + 2] * b[at + 2];
  }
  return x + y + z;
}

export function addAlong(shape: Float32Array, axis: Float32Array, amount: number): void {
  for (let at = 0; at < shape.length; at += 3) {
    shape[at] += axis[at] * amount;
    shape[at + 1] += axis[at + 1] * amount;
    shape[at + 2] += axis[at + 2] * amount;
  }
}

function removeAlong(shape: Float32Array, axis: Float32Array): number {
  const amount = dot(shape, axis);
  addAlong(shape, axis, -amount);
  return amount;
}

/** Least squares for one vertex's weights, which must be positive, few, and add up to 1. */

export const MOST_CANDIDATES = 16;

const N = MOST_CANDIDATES;
// A weight below this is dropped, since it is more likely noise than an influence.
const LEAST_WEIGHT = 1e-4;

/** It is used for one vertex after another, and allocates nothing. Matrices have rows of `MOST_CANDIDATES`. */
export class WeightSolver {
  /** How many candidates there are. */
  count = 0;
  /** The mean, over the poses, of the dot product of two candidates' misses. A miss is where it alone puts the vertex. */
  readonly products = new Float64Array(N * N);
  /** The weights to stay near, and how strongly each is held there. */
  readonly prior = new Float64Array(N);
  readonly stiffness = new Float64Array(N);
  readonly weights = new Float64Array(N);
  /** The inverse of the cost's Hessian, within the constraints so far. */
  readonly #inverse = new Float64Array(N * N);
  readonly #column = new Float64Array(N);

  /** Moving a weight by 1 from its prior costs `holding` square metres, times its stiffness. */
  solve(holding: number, limit: number): void {
    const { count, weights } = this;
    const inverse = this.#invert(holding);
    let [sum, total] = [0, 0];
    for (let i = 0; i < count; i++) {
      weights[i] = 0;
      this.#column[i] = 0;
      for (let j = 0; j < count; j++) {
        weights[i] += inverse[i * N + j] * holding * this.stiffness[j] * this.prior[j];
        this.#column[i] += inverse[i * N + j];
      }
      sum += weights[i];
      total += this.#column[i];
    }
    this.#constrain(sum - 1, total);

    let dropped = 0;
    for (let left = count; left > 1; left--) {
      const next = this.#nextToDrop(dropped, left > limit);
      if (next < 0) break;
      for (let i = 0; i < count; i++) this.#column[i] = inverse[i * N + next];
      this.#constrain(weights[next], this.#column[next]);
      dropped |= 1 << next;
    }
    for (let i = 0; i < count; i++) if (dropped & (1 << i)) weights[i] = 0;
  }

  /** The mean squared distance that the weights leave. */
  meanSquare(): number {
    const { count, weights, products } = this;
    let sum = 0;
    for (let i = 0; i < count; i++)
      for (let j = 0; j < count; j++) sum += weights[i] * weights[j] * products[i * N + j];
    return Math.max(sum, 0);
  }

  /** The most surely negative weight goes first. After those, the weight whose loss costs least goes, if one must. */
  #nextToDrop(dropped: number, mustDrop: boolean): number {
    let next = -1;
    let least = Number.POSITIVE_INFINITY;
    for (let i = 0; i < this.count; i++) {
      const weight = this.weights[i];
      if (dropped & (1 << i) || (weight >= LEAST_WEIGHT && !mustDrop)) continue;
      const signedCost = (weight * Math.abs(weight)) / this.#inverse[i * N + i];
      if (signedCost >= least) continue;
      next = i;
      least = signedCost;
    }
    return next;
  }

  /** Meets one more linear constraint, which is off by `excess`, at the least cost. `#column` is its direction. */
  #constrain(excess: number, pivot: number): void {
    const [inverse, column] = [this.#inverse, this.#column];
    for (let i = 0; i < this.count; i++) {
      this.weights[i] -= (column[i] * excess) / pivot;
      for (let j = 0; j < this.count; j++) inverse[i * N + j] -= (column[i] * column[j]) / pivot;
    }
  }

  /** Gauss-Jordan elimination in place. The matrix is positive definite, so it needs no pivoting. */
  #invert(holding: number): Float64Array {
    const [m, count] = [this.#inverse, this.count];
    m.set(this.products);
    for (let i = 0; i < count; i++) m[i * N + i] += holding * this.stiffness[i];
    for (let p = 0; p < count; p++) {
      const pivot = m[p * N + p];
      m[p * N + p] = 1;
      for (let j = 0; j < count; j++) m[p * N + j] /= pivot;
      for (let i = 0; i < count; i++) {
        if (i === p) continue;
        const factor = m[i * N + p];
        m[i * N + p] = 0;
        for (let j = 0; j < count; j++) m[i * N + j] -= factor * m[p * N + j];
      }
    }
    return m;
  }
}

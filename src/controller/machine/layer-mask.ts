import type { MovingParts } from "../../runtime/moving-parts.js";
import { shared } from "../../runtime/shared.js";

/** How much of each node a layer plays. It keeps nothing between calls, so a character's controllers share one. */
export class LayerMask {
  /** Those of the parts that the layer has any say in, unless it is widened. */
  readonly reached: (parts: MovingParts) => MovingParts;
  /** Those of the parts in which the layers below still show, when this layer plays at its full weight. */
  readonly leftOver: (parts: MovingParts) => MovingParts;
  readonly #weights: Float32Array;
  readonly #widened: Float32Array;

  constructor(weights: Float32Array) {
    this.#weights = weights;
    this.#widened = weights.slice();
    this.reached = shared((parts: MovingParts) => parts.only(({ node }) => weights[node] !== 0));
    this.leftOver = shared((parts: MovingParts) => parts.only(({ node }) => weights[node] !== 1));
  }

  /** The weights, once the layer has spread to the whole body by the share in `wholeBody[0]`. */
  weights(wholeBody: Float64Array): Float32Array {
    const weights = this.#weights;
    if (wholeBody[0] === 0) return weights;
    for (let node = 0; node < weights.length; node++)
      this.#widened[node] = weights[node] + (1 - weights[node]) * wholeBody[0];
    return this.#widened;
  }
}

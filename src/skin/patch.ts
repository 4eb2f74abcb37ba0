/** Makes the correctives of one limb. It sees every pose twice: first to find their shapes, and then to weigh them. */

import type { Corrective } from "../clip/mesh.js";
import { length3 } from "../math/affine.js";
import { pickRows } from "../math/pick-rows.js";
import { FanNormals } from "./fan-normals.js";
import type { MeshPose, SkinMesh } from "./posed-mesh.js";
import { addAlong, dot, PrincipalShapes } from "./principal-shapes.js";
import { Residuals } from "./residuals.js";

// Shapes are found more finely than they are needed, so that the strongest few can do the work of all.
const LEARNING_SHARE = 0.5;

export interface PatchOptions {
  toleranceMetres: number;
  maxCorrectives: number;
  /** How many poses there are. */
  rows: number;
}

export interface WeightedCorrective extends Corrective {
  /** Its weight in each pose, from -1 to 1. */
  weights: Float32Array;
}

interface Component {
  shape: Float32Array;
  /** How much of the shape each pose has. */
  amounts: Float32Array;
  /** The sum over the poses of each fan's change of normal, times the amount. */
  normalSums: Float32Array;
  /** Each vertex's largest squared distance, with this component and all before it. */
  misses: Float32Array;
}

export class Patch {
  readonly residuals: Residuals;
  readonly #shapes: PrincipalShapes;
  readonly #normals: FanNormals;
  #components: Component[] = [];

  /** `bare` has each of the vertices' largest squared distance with no corrective. */
  constructor(
    skin: SkinMesh,
    private readonly node: number,
    private readonly vertices: Uint32Array,
    private readonly bare: Float32Array,
    private readonly options: PatchOptions,
  ) {
    this.residuals = new Residuals(skin.skinning, vertices, skin.mesh.bake);
    this.#shapes = new PrincipalShapes(options.maxCorrectives);
    this.#normals = new FanNormals(skin, vertices);
  }

  learn(pose: MeshPose): void {
    const { residuals } = this;
    residuals.take(pose);
    this.#shapes.add(residuals.offsets, () => residuals.areWithin(this.options.toleranceMetres * LEARNING_SHARE));
  }

  endLearning(): void {
    this.#components = this.#shapes.principal().map((shape) => ({
      shape,
      amounts: new Float32Array(this.options.rows),
      normalSums: new Float32Array(this.#normals.changes.length),
      misses: new Float32Array(this.vertices.length),
    }));
  }

  weigh(pose: MeshPose, row: number): void {
    const { offsets, gains, inverses } = this.residuals;
    this.residuals.take(pose);
    this.#normals.take(pose, inverses);
    for (const { shape, amounts, normalSums, misses } of this.#components) {
      amounts[row] = dot(offsets, shape);
      const amount = amounts[row];
      for (let vertex = 0, at = 0; at < shape.length; vertex++, at += 3) {
        const x = offsets[at] - shape[at] * amount;
        const y = offsets[at + 1] - shape[at + 1] * amount;
        const z = offsets[at + 2] - shape[at + 2] * amount;
        offsets[at] = x;
        offsets[at + 1] = y;
        offsets[at + 2] = z;
        const miss = (x * x + y * y + z * z) * gains[vertex];
        if (miss > misses[vertex]) misses[vertex] = miss;
      }
      addAlong(normalSums, this.#normals.changes, amount);
    }
  }

  /** The largest distance with no corrective, with one, and so on. The list ends once that is within the tolerance. */
  distances(): number[] {
    const least = this.bare.slice();
    const largest = (): number => Math.sqrt(least.reduce((a, b) => Math.max(a, b), 0));
    const distances = [largest()];
    for (const { misses } of this.#components) {
      if (distances[distances.length - 1] <= this.options.toleranceMetres) break;
      for (let vertex = 0; vertex < least.length; vertex++) least[vertex] = Math.min(least[vertex], misses[vertex]);
      distances.push(largest());
    }
    return distances;
  }

  /** A vertex is only in as many of the correctives as it needs, which keeps the later ones sparse. */
  correctives(count: number): WeightedCorrective[] {
    const components = this.#components.slice(0, count);
    const needs = this.vertices.map((_, vertex) => {
      let [need, least] = [0, this.bare[vertex]];
      for (let at = 0; at < count && least > this.options.toleranceMetres ** 2; at++)
        if (components[at].misses[vertex] < least) [need, least] = [at + 1, components[at].misses[vertex]];
      return need;
    });
    return components.flatMap((component, at) => {
      const rows = needs.map((_, row) => row).filter((row) => needs[row] > at);
      return rows.length > 0 ? this.#corrective(component, rows) : [];
    });
  }

  #corrective({ shape, amounts, normalSums }: Component, rows: Uint32Array): WeightedCorrective {
    const peak = amounts.reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a));
    // The components' amounts are uncorrelated, so each one's normals can be fitted by themselves.
    const power = amounts.reduce((sum, amount) => sum + amount * amount, 0);
    const offsets = pickRows(shape, 3, rows).map((value) => value * peak);
    let reach = 0;
    for (let at = 0; at < offsets.length; at += 3)
      reach = Math.max(reach, length3(offsets[at], offsets[at + 1], offsets[at + 2]));
    const normalChanges = normalSums.map((sum) => (sum * peak) / power);
    return {
      node: this.node,
      reach,
      vertices: pickRows(this.vertices, 1, rows),
      offsets,
      normals: this.#normals.morphNormals(normalChanges, rows),
      weights: amounts.map((amount) => amount / peak),
    };
  }
}

/** Normals for correctives. A *fan* is the corners of one vertex that have the same normal. */

import type { Corrective } from "../clip/mesh.js";
import { isTriangles } from "../format/gltf-json.js";
import { AFFINE, affine, dotAxes, length3 } from "../math/affine.js";
import type { MeshPose, SkinMesh } from "./posed-mesh.js";

const SAME_NORMAL = 0.9999;
// A change below this, which is about half a degree, is not worth storing.
const LEAST_CHANGE = 0.008;

interface Fan {
  index: number;
  normal: Float32Array;
  corners: Set<number>;
}

/** Measures how far the normals of some vertices are from the source's. */
export class FanNormals {
  /** For each fan, what its normal in the object's space must change by, in the pose that was last taken. */
  readonly changes: Float32Array;
  /** The fans of each of the vertices. */
  readonly #fans: Fan[][];
  /** For each triangle beside one of the vertices: its three vertices, and then their fans or -1. */
  readonly #triangles: Int32Array;
  readonly #rowOfFan: Uint32Array;
  /** -1 for a fan whose normal points away from the front of its faces. */
  readonly #sides: Float32Array;
  readonly #atRest: Float32Array;
  /** Normals are placed by the inverse of the mesh's transposed matrix. This makes up for that, if its scale is uneven. */
  readonly #metric = affine();

  constructor(
    private readonly skin: SkinMesh,
    vertices: Uint32Array,
  ) {
    const { cornerVertices, primitives } = skin.surface;
    const rowOf = new Int32Array(skin.mesh.positions.length / 3).fill(-1);
    for (const [row, vertex] of vertices.entries()) rowOf[vertex] = row;
    this.#fans = Array.from(vertices, () => []);
    const [triangles, rows]: number[][] = [[], []];
    for (const { json, corners, attributes } of primitives) {
      const attribute = attributes.find(({ name }) => name === "NORMAL");
      if (!attribute || !isTriangles(json)) continue;
      const normals = attribute.read(corners);
      const fanAt = (at: number): number => {
        const row = rowOf[cornerVertices[corners[at]]];
        if (row < 0) return -1;
        const normal = normals.subarray(at * 3, at * 3 + 3);
        const known = this.#fans[row].find((fan) => dotAt(fan.normal, normal, 0) > SAME_NORMAL);
        if (known) {
          known.corners.add(corners[at]);
          return known.index;
        }
        this.#fans[row].push({ index: rows.length, normal, corners: new Set([corners[at]]) });
        return rows.push(row) - 1;
      };
      for (let at = 0; at < corners.length; at += 3) {
        const fans = [fanAt(at), fanAt(at + 1), fanAt(at + 2)];
        if (fans.some((fan) => fan >= 0))
          triangles.push(...[0, 1, 2].map((k) => cornerVertices[corners[at + k]]), ...fans);
      }
    }
    this.#triangles = Int32Array.from(triangles);
    this.#rowOfFan = Uint32Array.from(rows);
    this.changes = new Float32Array(rows.length * 3);
    this.#atRest = this.#normalsOf(skin.mesh.positions, this.changes.slice());
    this.#sides = new Float32Array(rows.length);
    for (const { index, normal } of this.#fans.flat())
      this.#sides[index] = Math.sign(dotAt(normal, this.#atRest, index * 3));
    for (let k = 0; k < 9; k++) this.#metric[k] = dotAxes(skin.mesh.bake, 0, Math.floor(k / 3), k % 3);
  }

  /**
   * Both sides of the difference are worked out from the faces in the same way, so custom normals keep their turn from
   * them. `inverses` are those of the pose's `Residuals`.
   */
  take({ positions, target }: MeshPose, inverses: Float64Array): void {
    const [out, metric] = [this.#normalsOf(target, this.changes), this.#metric];
    const before = positions === this.skin.mesh.positions ? this.#atRest : this.#normalsOf(positions, out.slice());
    for (let fan = 0, at = 0; at < out.length; fan++, at += 3) {
      const o = this.#rowOfFan[fan] * AFFINE;
      const x = inverses[o] * out[at] + inverses[o + 3] * out[at + 1] + inverses[o + 6] * out[at + 2];
      const y = inverses[o + 1] * out[at] + inverses[o + 4] * out[at + 1] + inverses[o + 7] * out[at + 2];
      const z = inverses[o + 2] * out[at] + inverses[o + 5] * out[at + 1] + inverses[o + 8] * out[at + 2];
      for (let k = 0; k < 3; k++) out[at + k] = metric[k] * x + metric[3 + k] * y + metric[6 + k] * z;
      const scale = inverses[o + AFFINE - 1] / length3(out[at], out[at + 1], out[at + 2]);
      for (let k = at; k < at + 3; k++)
        out[k] = Number.isFinite(scale) ? (out[k] * scale - before[k]) * this.#sides[fan] : 0;
    }
  }

  /** A morph's normals, from a change for each fan. `rows` are the places of the morph's vertices among ours. */
  morphNormals(changes: Float32Array, rows: Uint32Array): Corrective["normals"] {
    const changeOf = ({ index }: Fan): number[] => {
      const [x, y, z] = changes.subarray(index * 3, index * 3 + 3);
      return length3(x, y, z) < LEAST_CHANGE ? [0, 0, 0] : [x, y, z];
    };
    const ofVertices = new Float32Array(rows.length * 3);
    const [corners, ofCorners]: number[][] = [[], []];
    for (const [at, row] of rows.entries()) {
      for (const [place, fan] of this.#fans[row].entries()) {
        if (place === 0) ofVertices.set(changeOf(fan), at * 3);
        else {
          for (const corner of fan.corners) {
            corners.push(corner);
            ofCorners.push(...changeOf(fan));
          }
        }
      }
    }
    return { ofVertices, corners: Uint32Array.from(corners), ofCorners: Float32Array.from(ofCorners) };
  }

  /** Each face counts by the angle of its corner, as in Blender. */
  #normalsOf(p: Float32Array, out: Float32Array): Float32Array {
    const triangles = this.#triangles;
    out.fill(0);
    for (let at = 0; at < triangles.length; at += 6) {
      const a = triangles[at] * 3;
      const b = triangles[at + 1] * 3;
      const c = triangles[at + 2] * 3;
      const ux = p[b] - p[a];
      const uy = p[b + 1] - p[a + 1];
      const uz = p[b + 2] - p[a + 2];
      const vx = p[c] - p[a];
      const vy = p[c + 1] - p[a + 1];
      const vz = p[c + 2] - p[a + 2];
      const x = uy * vz - uz * vy;
      const y = uz * vx - ux * vz;
      const z = ux * vy - uy * vx;
      const size = length3(x, y, z);
      if (size === 0) continue;
      const along = ux * vx + uy * vy + uz * vz;
      const first = Math.atan2(size, along);
      const second = Math.atan2(size, ux * ux + uy * uy + uz * uz - along);
      for (let corner = 0; corner < 3; corner++) {
        const fan = triangles[at + 3 + corner] * 3;
        if (fan < 0) continue;
        const share = (corner === 0 ? first : corner === 1 ? second : Math.PI - first - second) / size;
        out[fan] += x * share;
        out[fan + 1] += y * share;
        out[fan + 2] += z * share;
      }
    }
    for (let at = 0; at < out.length; at += 3) {
      const size = length3(out[at], out[at + 1], out[at + 2]) || 1;
      for (let k = at; k < at + 3; k++) out[k] /= size;
    }
    return out;
  }
}

function dotAt(a: Float32Array, b: Float32Array, at: number): number {
  return a[0] * b[at] + a[1] * b[at + 1] + a[2] * b[at + 2];
}

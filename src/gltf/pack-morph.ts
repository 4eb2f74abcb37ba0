import type { MorphTarget } from "../clip/mesh.js";
import { pickRows } from "../math/pick-rows.js";
import type { Placement } from "./vertex-columns.js";

/** The rows of a table of vectors that are not zero, in rising order. */
export interface SparseVectors {
  rows: Uint32Array;
  values: Float32Array;
}

/** The source's vertex, corner and normal for each vertex of a primitive. */
interface PrimitiveRows {
  vertices: Uint32Array;
  corners: Uint32Array;
  normals?: Float32Array;
  placement: Placement;
}

/** Returns a function that gives a morph's attributes for the primitive. The morph's offsets are already placed. */
export function packMorph(primitive: PrimitiveRows, vertexCount: number, cornerCount: number) {
  const byVertex = new RowFinder(primitive.vertices, vertexCount);
  const byCorner = new RowFinder(primitive.corners, cornerCount);
  return ({ vertices, offsets, normals }: MorphTarget): [string, SparseVectors][] => {
    const { rows, entries } = byVertex.find(vertices);
    const position: [string, SparseVectors] = ["POSITION", withoutZeros(rows, pickRows(offsets, 3, entries))];
    if (!normals || !primitive.normals) return [position];

    const changes = pickRows(normals.ofVertices, 3, entries);
    const exceptions = byCorner.find(normals.corners);
    for (let at = 0, next = 0; next < exceptions.rows.length; at++) {
      if (rows[at] !== exceptions.rows[next]) continue;
      const entry = exceptions.entries[next++];
      changes.set(normals.ofCorners.subarray(entry * 3, entry * 3 + 3), at * 3);
    }
    const placed = primitive.placement.normalChanges(changes, pickRows(primitive.normals, 3, rows));
    return [position, ["NORMAL", withoutZeros(rows, placed)]];
  };
}

/** Finds the rows that stand for some of the source's vertices or corners. */
class RowFinder {
  readonly #entryOf: Int32Array;

  /** `items` has the source's item for each row. All items are below `itemCount`. */
  constructor(
    private readonly items: Uint32Array,
    itemCount: number,
  ) {
    this.#entryOf = new Int32Array(itemCount).fill(-1);
  }

  /** The rows whose item is in `wanted`, and for each the item's index there. */
  find(wanted: Uint32Array): { rows: Uint32Array; entries: Uint32Array } {
    const { items } = this;
    const entryOf = this.#entryOf;
    for (let entry = 0; entry < wanted.length; entry++) entryOf[wanted[entry]] = entry;
    const found: number[] = [];
    for (let row = 0; row < items.length && wanted.length > 0; row++) if (entryOf[items[row]] >= 0) found.push(row);
    const rows = Uint32Array.from(found);
    const entries = rows.map((row) => entryOf[items[row]]);
    for (const item of wanted) entryOf[item] = -1;
    return { rows, entries };
  }
}

function withoutZeros(rows: Uint32Array, values: Float32Array): SparseVectors {
  const kept = rows.map((_, at) => at).filter((at) => values[at * 3] || values[at * 3 + 1] || values[at * 3 + 2]);
  return { rows: pickRows(rows, 1, kept), values: pickRows(values, 3, kept) };
}

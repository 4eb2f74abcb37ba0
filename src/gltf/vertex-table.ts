import { bytesOf } from "./packers.js";

export type VertexArray = Float32Array<ArrayBuffer> | Uint16Array<ArrayBuffer> | Uint8Array<ArrayBuffer>;

export interface Column {
  values: VertexArray;
  width: number;
  normalized?: boolean;
}

/** For each vertex, the first vertex that is the same in every column. */
export function firstAlike(columns: readonly Column[], vertexCount: number): Uint32Array {
  const sources = columns.map(({ values, width }) => ({
    bytes: bytesOf(values),
    size: width * values.BYTES_PER_ELEMENT,
  }));
  const row = Buffer.alloc(sources.reduce((sum, { size }) => sum + size, 0));
  const seen = new Map<string, number>();
  const first = new Uint32Array(vertexCount);
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    let at = 0;
    for (const { bytes, size } of sources) {
      for (let k = 0; k < size; k++) row[at++] = bytes[vertex * size + k];
    }
    const content = row.toString("latin1");
    first[vertex] = seen.get(content) ?? vertex;
    seen.set(content, first[vertex]);
  }
  return first;
}

/** The column's rows, in the given order. */
export function pickRows({ values, width }: Column, rows: ArrayLike<number>): VertexArray {
  const picked = new (values.constructor as new (length: number) => VertexArray)(rows.length * width);
  for (let row = 0; row < rows.length; row++) {
    for (let k = 0; k < width; k++) picked[row * width + k] = values[rows[row] * width + k];
  }
  return picked;
}

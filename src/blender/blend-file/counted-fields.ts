import type { Structure } from "./blend-structures.js";
import { ALL_BITS, harmlessBits } from "./harmless-fields.js";

/** One pointer, or one field of numbers, that is not harmless. */
export interface CountedField {
  /** Such as `data.val`, for a field of an inner structure. */
  path: string;
  offset: number;
  size: number;
  indirection: number;
  /** The bits of its first four bytes that do not count. */
  harmlessBits: number;
}

export interface CountedFields {
  pointers: CountedField[];
  values: CountedField[];
}

const known = new WeakMap<Structure, CountedFields>();

/** Lists the fields that count, with inner structures laid out flat. Throws if the fields do not fill the structure. */
export function countedFields(structure: Structure): CountedFields {
  let counted = known.get(structure);
  if (!counted) {
    const all = [...flatten(structure, "", 0)];
    counted = {
      pointers: all.filter(({ indirection }) => indirection > 0),
      values: all.filter(({ indirection }) => indirection === 0),
    };
    known.set(structure, counted);
  }
  return counted;
}

function* flatten(structure: Structure, prefix: string, start: number): Iterable<CountedField> {
  if (structure.fields.reduce((sum, { size }) => sum + size, 0) !== structure.size)
    throw new RangeError(`The fields of ${structure.name} do not add up to its size.`);
  for (const { name, offset, size, count, indirection, structure: inner } of structure.fields) {
    const field = { path: prefix + name, indirection, harmlessBits: harmlessBits(structure.name, name) };
    if (field.harmlessBits === ALL_BITS) continue;
    const items = inner || indirection > 0 ? count : 1;
    for (let item = 0; item < items; item++) {
      const at = start + offset + (item * size) / items;
      if (inner) yield* flatten(inner, `${field.path}.`, at);
      else yield { ...field, offset: at, size: size / items };
    }
  }
}

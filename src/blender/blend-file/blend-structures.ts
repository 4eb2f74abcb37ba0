/** Reads the SDNA, which is a .blend file's description of its own structures. */

export interface Structure {
  name: string;
  size: number;
  fields: Field[];
}

export interface Field {
  name: string;
  /** Where the field is in its structure, in bytes. */
  offset: number;
  /** The bytes of all its items together. */
  size: number;
  /** How many items it has, over all its dimensions. */
  count: number;
  /** 0 for a value, 1 for a pointer, and 2 for a pointer to an array of pointers. */
  indirection: number;
  /** Set if the field holds structures, and not numbers or pointers. */
  structure?: Structure;
}

export interface Machine {
  isLittleEndian: boolean;
  pointerBytes: number;
}

/** The SDNA has four tables: names of fields, names of types, sizes of types, and structures. Throws if it is damaged. */
export function readStructures(sdna: Buffer, { isLittleEndian, pointerBytes }: Machine): Structure[] {
  const view = new DataView(sdna.buffer, sdna.byteOffset, sdna.length);
  let at = "SDNA".length;
  const nextTable = (): void => {
    at += (-at & 3) + "NAME".length;
  };
  const next = (size: 2 | 4): number => {
    at += size;
    return size === 4 ? view.getUint32(at - 4, isLittleEndian) : view.getUint16(at - 2, isLittleEndian);
  };
  const nextText = (): string => {
    const text = sdna.toString("latin1", at, sdna.indexOf(0, at));
    at += text.length + 1;
    return text;
  };
  const many = <Item>(count: number, read: () => Item): Item[] => {
    if (count > sdna.length - at) throw new RangeError("A table is longer than the file.");
    return Array.from({ length: count }, read);
  };

  nextTable();
  const declarations = many(next(4), nextText);
  nextTable();
  const typeNames = many(next(4), nextText);
  nextTable();
  const typeBytes = many(typeNames.length, () => next(2));
  nextTable();
  const listed = many(next(4), () => ({ type: next(2), members: many(next(2), () => [next(2), next(2)]) }));

  const byType = new Map<number, Structure>();
  const layOut = (members: number[][]): Field[] => {
    let offset = 0;
    return members.map(([type, declaration]) => {
      const { name, count, indirection } = parseDeclaration(declarations[declaration]);
      const size = count * (indirection > 0 ? pointerBytes : typeBytes[type]);
      const structure = indirection > 0 ? undefined : byType.get(type);
      offset += size;
      return { name, offset: offset - size, size, count, indirection, structure };
    });
  };
  return listed.map(({ type, members }) => {
    let fields: Field[] | undefined;
    const structure = {
      name: typeNames[type],
      size: typeBytes[type],
      // A file describes about a thousand structures, and few of them are ever looked into.
      get fields() {
        fields ??= layOut(members);
        return fields;
      },
    };
    byType.set(type, structure);
    return structure;
  });
}

/** Reads a declaration such as `*name[4]`. */
function parseDeclaration(declaration: string): Pick<Field, "name" | "count" | "indirection"> {
  const [, stars = "", name = ""] = /(\**)(\w+)/.exec(declaration) ?? [];
  const count = [...declaration.matchAll(/\[(\d+)\]/g)].reduce((product, [, length]) => product * Number(length), 1);
  return { name, count, indirection: stars.length };
}

/** Finds a field by a path such as `id.name`. Its offset is from the start of `structure`. Throws if there is none. */
export function fieldOf(structure: Structure | undefined, path: string): Field {
  const [name, ...inner] = path.split(".");
  const field = structure?.fields.find((each) => each.name === name);
  if (!field) throw new RangeError(`${structure?.name} has no field ${name}.`);
  if (inner.length === 0) return field;
  const found = fieldOf(field.structure, inner.join("."));
  return { ...found, offset: field.offset + found.offset };
}

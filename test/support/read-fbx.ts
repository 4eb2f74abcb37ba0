import { readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";

interface FbxElement {
  id: string;
  values: (number | string | Buffer | number[])[];
  children: FbxElement[];
}

const NUMBERS: Record<string, [bytes: number, read: (from: Buffer, at: number) => number]> = {
  B: [1, (from, at) => from.readUInt8(at)],
  C: [1, (from, at) => from.readUInt8(at)],
  Y: [2, (from, at) => from.readInt16LE(at)],
  I: [4, (from, at) => from.readInt32LE(at)],
  L: [8, (from, at) => Number(from.readBigInt64LE(at))],
  F: [4, (from, at) => from.readFloatLE(at)],
  D: [8, (from, at) => from.readDoubleLE(at)],
};
const HEADER_BYTES = 27;
const CONSTANT_KEYS = 2;

function parse(file: Buffer): FbxElement[] {
  let at = HEADER_BYTES;
  const take = (bytes: number): Buffer => {
    at += bytes;
    return file.subarray(at - bytes, at);
  };
  const word = (): number => take(4).readUInt32LE();
  const value = (): FbxElement["values"][number] => {
    const type = take(1).toString();
    if (type === "S") return take(word()).toString();
    if (type === "R") return take(word());
    const [bytes, read] = NUMBERS[type.toUpperCase()];
    if (type in NUMBERS) return read(take(bytes), 0);
    const [length, isDeflated, stored] = [word(), word(), take(word())];
    const array = isDeflated ? inflateSync(stored) : stored;
    return Array.from({ length }, (_, index) => read(array, index * bytes));
  };
  const elements = (limit: number): FbxElement[] => {
    const found: FbxElement[] = [];
    while (at < limit) {
      const [end, count, , id] = [word(), word(), word(), take(take(1)[0]).toString()];
      if (end === 0) break;
      found.push({ id, values: Array.from({ length: count }, value), children: elements(end) });
    }
    return found;
  };
  return elements(file.length);
}

/** What a binary FBX 7.4 file says, as it says it. */
export function readFbx(path: string) {
  const root: FbxElement = { id: "", values: [], children: parse(readFileSync(path)) };
  const all = (...ids: string[]): FbxElement[] =>
    ids.reduce((found, id) => found.flatMap(({ children }) => children.filter((child) => child.id === id)), [root]);
  const nameOf = (element?: FbxElement) => element && String(element.values[1]).split("\0")[0];
  const links = all("Connections", "C").map(({ values }) => values);
  const models = all("Objects", "Model");
  const linkedTo = (target: FbxElement | undefined, property?: string) =>
    all("Objects")[0].children.find(({ values }) =>
      links.some(([, from, to, name]) => from === values[0] && to === target?.values[0] && name === property),
    );
  return {
    all,
    /** The keys of one channel of a node's property. */
    curve(node: string, property: string, channel = property.startsWith("Lcl") ? "d|X" : `d|${property}`) {
      const holder = linkedTo(
        models.find((model) => nameOf(model) === node),
        property,
      );
      const [curve, [layer]] = [linkedTo(holder, channel), all("Objects", "AnimationLayer")];
      if (!curve || !links.some(([, from, to]) => from === holder?.values[0] && to === layer.values[0]))
        return undefined;
      const [times, values, flags] = ["KeyTime", "KeyValueFloat", "KeyAttrFlags"].map(
        (name) => curve.children.find(({ id }) => id === name)?.values[0] as number[],
      );
      return { times, values, stepped: flags.every((flag) => flag === CONSTANT_KEYS) };
    },
    settings: propertiesOf(all("GlobalSettings")[0]),
    names: (id: string) => all("Objects", id).map(nameOf),
    nodes: models.map((model) => {
      const parents = links.filter(([, child]) => child === model.values[0]).map(([, , parent]) => parent);
      return {
        name: nameOf(model),
        kind: model.values[2],
        parent: nameOf(models.find(({ values }) => parents.includes(values[0]))),
        scale: propertiesOf(model)["Lcl Scaling"] ?? [1, 1, 1],
        properties: propertiesOf(model),
      };
    }),
  };
}

export function propertiesOf({ children }: FbxElement): Record<string, unknown> {
  const properties = children.find(({ id }) => id === "Properties70")?.children ?? [];
  return Object.fromEntries(
    properties.map(({ values }) => [values[0], values.length > 5 ? values.slice(4) : values[4]]),
  );
}

import type { Materials } from "./add-materials.js";

/** The second file's materials follow the first's. An image that both have is kept once. */
export function joinMaterials(first: Materials, second: Materials): Materials {
  const [ours, theirs] = [first.json, second.json];
  const [files, images] = [[...first.images], [...(ours.images ?? [])]];
  const imageOf = second.images.map((file, at) => {
    const known = files.findIndex((other) => Buffer.compare(other, file) === 0);
    if (known < 0) images.push(theirs.images?.[at] ?? {});
    return known < 0 ? files.push(file) - 1 : known;
  });
  const textures = mapNumbers(theirs.textures, (key, _, index) => {
    if (key === "sampler") return index + (ours.samplers?.length ?? 0);
    return key === "source" ? imageOf[index] : index;
  });
  // glTF names every member that refers to a texture in this way, in extensions too.
  const materials = mapNumbers(theirs.materials, (key, holder, index) =>
    key === "index" && holder.endsWith("Texture") ? index + (ours.textures?.length ?? 0) : index,
  );
  return {
    json: {
      ...ours,
      materials: joined(ours.materials, materials),
      textures: joined(ours.textures, textures),
      samplers: joined(ours.samplers, theirs.samplers),
      images: joined(images),
      extensionsUsed: joined(ours.extensionsUsed, theirs.extensionsUsed),
      extensionsRequired: joined(ours.extensionsRequired, theirs.extensionsRequired),
    },
    images: files,
    approximated: [...first.approximated, ...second.approximated],
  };
}

/** glTF allows no empty list. */
function joined<Item>(first: readonly Item[] = [], second: readonly Item[] = []): Item[] | undefined {
  return first.length + second.length > 0 ? [...first, ...second] : undefined;
}

/** A deep copy with each number converted. `holder` is the key of the object that has the number. */
function mapNumbers<Json>(json: Json, convert: (key: string, holder: string, value: number) => number): Json {
  const copy = (value: unknown, key: string, holder: string): unknown => {
    if (typeof value === "number") return convert(key, holder, value);
    if (typeof value !== "object" || value === null || key === "extras") return value;
    if (Array.isArray(value)) return value.map((item) => copy(item, "", key));
    return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, copy(member, name, key)]));
  };
  return copy(json, "", "") as Json;
}

import type { GltfJson, MaterialJson } from "../format/gltf-json.js";
import { canHold, materialValue, setMember } from "../format/material-values.js";

type Document = Pick<GltfJson, "extensionsUsed">;

export function useExtension(json: Document, name: string): void {
  json.extensionsUsed = [...new Set([...(json.extensionsUsed ?? []), name])];
}

/** A value that the material already has by default is left out, unless a pointer needs it to be there. */
export function setMaterialValue(
  json: Document,
  material: MaterialJson,
  pointer: string,
  value: readonly number[],
  isPointedAt = false,
): void {
  const rounded = value.map((number) => Math.fround(number) + 0);
  const isSame = materialValue(material, pointer).every((number, at) => Math.fround(number) === rounded[at]);
  if (!canHold(material, pointer) || (isSame && !isPointedAt)) return;
  setMember(material, pointer, value.length === 1 ? rounded[0] : rounded);
  for (const [extension] of pointer.matchAll(/KHR_\w+/g)) useExtension(json, extension);
}

/** The exporter makes a material for each UDIM tile, and puts the tile's number after its name. */
export function isMadeFrom({ name }: MaterialJson, sourceName: string): boolean {
  return [name, name?.replace(/\.1\d{3}$/, "")].includes(sourceName);
}

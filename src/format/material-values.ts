/** The values of a glTF material, by their pointers within it, such as `pbrMetallicRoughness/baseColorFactor`. */

import type { MaterialJson } from "./gltf-json.js";

export const BASE_COLOR = "pbrMetallicRoughness/baseColorFactor";

type Holder = Record<string, unknown>;

/** glTF's defaults, by a pointer's last part. Any other value's default is 0. */
const DEFAULTS: Record<string, number[]> = {
  baseColorFactor: [1, 1, 1, 1],
  metallicFactor: [1],
  roughnessFactor: [1],
  emissiveFactor: [0, 0, 0],
  emissiveStrength: [1],
  alphaCutoff: [0.5],
  specularFactor: [1],
  ior: [1.5],
  offset: [0, 0],
};
const PLACEMENT = "/extensions/KHR_texture_transform/";

/** Whether the value is a texture's offset, rotation or scale. */
export function isPlacement(pointer: string): boolean {
  return pointer.includes(PLACEMENT);
}

export function materialValue(material: MaterialJson, pointer: string): number[] {
  const value = memberAt(material, pointer) as number | number[] | undefined;
  if (value !== undefined) return [value].flat();
  if (pointer.endsWith("/scale")) return isPlacement(pointer) ? [1, 1] : [1];
  return DEFAULTS[pointer.slice(pointer.lastIndexOf("/") + 1)] ?? [0];
}

/** A texture's own values exist only if the material has the texture. */
export function canHold(material: MaterialJson, pointer: string): boolean {
  const texture = /^.*Texture(?=\/)/.exec(pointer)?.[0];
  return texture === undefined
    ? pointer !== "alphaCutoff" || material.alphaMode === "MASK"
    : memberAt(material, texture) !== undefined;
}

export function memberAt(material: MaterialJson, pointer: string): unknown {
  return pointer.split("/").reduce<unknown>((holder, name) => (holder as Holder | undefined)?.[name], material);
}

export function setMember(material: MaterialJson, pointer: string, value: unknown): void {
  const names = pointer.split("/");
  let holder = material as Holder;
  for (const name of names.slice(0, -1)) {
    holder[name] ??= {};
    holder = holder[name] as Holder;
  }
  holder[names[names.length - 1]] = value;
}

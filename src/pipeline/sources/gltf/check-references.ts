/** glTF-Transform trusts its input. These checks come first, so that a damaged file is neither misread nor slow. */

import { failure } from "../../../diagnostics/failure.js";
import { ComponentType, MESHOPT, WIDTH_OF_TYPE } from "../../../format/gltf-json.js";
import { mappingsOf } from "../../../format/wardrobe.js";
import { damaged } from "./faults.js";
import type { FileJson } from "./file-json.js";

type Listed = { [Key in keyof FileJson]-?: FileJson[Key] extends unknown[] ? Key : never }[keyof FileJson];
type Accessor = FileJson["accessors"][number];

/** A sparse or compressed array can claim any size, whatever the size of its file. */
const MOST_UNPACKED_BYTES = 2 ** 31;

export function checkReferences(json: FileJson): void {
  for (const [kind, indices] of references(json)) {
    const absent = indices.find((index) => index !== undefined && index >= json[kind].length);
    if (absent !== undefined) throw damaged(`it refers to ${kind}.${absent}, which it does not have`);
  }
  for (const [index, { channels, samplers }] of json.animations.entries()) {
    if (channels.some(({ sampler }) => sampler >= samplers.length))
      throw damaged(`animations.${index} refers to a sampler that it does not have`);
  }
  checkSizes(json);
}

function references(json: FileJson): [Listed, (number | undefined)[]][] {
  const { nodes, skins, scenes, animations, accessors, bufferViews, textures, images } = json;
  const primitives = json.meshes.flatMap((mesh) => mesh.primitives);
  const attributes = primitives.flatMap((each) => [each.attributes, ...each.targets]).flatMap(Object.values);
  return [
    ["scenes", [json.scene]],
    ["nodes", scenes.flatMap((scene) => scene.nodes)],
    ["nodes", nodes.flatMap(({ children }) => children)],
    ["nodes", skins.flatMap(({ joints }) => joints)],
    ["nodes", animations.flatMap(({ channels }) => channels.map(({ target }) => target.node))],
    ["meshes", nodes.map(({ mesh }) => mesh)],
    ["skins", nodes.map(({ skin }) => skin)],
    ["materials", primitives.map(({ material }) => material)],
    ["materials", primitives.flatMap(mappingsOf).map(({ material }) => material)],
    ["accessors", [...attributes, ...primitives.map(({ indices }) => indices)]],
    ["accessors", skins.map(({ inverseBindMatrices }) => inverseBindMatrices)],
    ["accessors", animations.flatMap(({ samplers }) => samplers.flatMap(({ input, output }) => [input, output]))],
    ["bufferViews", [...accessors, ...images].map(({ bufferView }) => bufferView)],
    ["bufferViews", accessors.flatMap(({ sparse }) => [sparse?.indices.bufferView, sparse?.values.bufferView])],
    ["buffers", bufferViews.flatMap(({ buffer, extensions }) => [buffer, extensions?.[MESHOPT]?.buffer])],
    ["images", textures.map(({ source }) => source)],
    ["samplers", textures.map(({ sampler }) => sampler)],
  ];
}

function checkSizes({ buffers, bufferViews, accessors }: FileJson): void {
  let unpacked = 0;
  for (const [index, view] of bufferViews.entries()) {
    const packed = view.extensions?.[MESHOPT];
    const { buffer, byteOffset, byteLength } = packed ?? view;
    if (byteOffset + byteLength > buffers[buffer].byteLength)
      throw damaged(`bufferViews.${index} runs past the end of its buffer`);
    if (packed && packed.count * packed.byteStride < view.byteLength)
      throw damaged(`bufferViews.${index} is longer than its compressed data`);
    unpacked += packed ? packed.count * packed.byteStride : 0;
  }
  for (const [index, accessor] of accessors.entries()) {
    const { sparse } = accessor;
    const parts: Accessor[] = sparse
      ? [
          accessor,
          { ...accessor, ...sparse.values, count: sparse.count },
          { ...sparse.indices, count: sparse.count, type: "SCALAR" },
        ]
      : [accessor];
    for (const part of parts) {
      if (part.bufferView === undefined) continue;
      const { byteLength, byteStride = elementBytes(part) } = bufferViews[part.bufferView];
      if (part.byteOffset + (part.count - 1) * byteStride + elementBytes(part) > byteLength)
        throw damaged(`accessors.${index} runs past the end of its data`);
    }
    unpacked += accessor.count * elementBytes(accessor);
  }
  if (unpacked > MOST_UNPACKED_BYTES) {
    const message = `Its arrays would take ${Math.ceil(unpacked / 2 ** 30)} GB, and the limit is ${MOST_UNPACKED_BYTES / 2 ** 30} GB.`;
    throw failure("content", "limit", message, "Split the file, or export it again if it is damaged.");
  }
}

function elementBytes({ type, componentType }: Accessor): number {
  const width = WIDTH_OF_TYPE[type] ?? Number(type.at(-1)) ** 2;
  return width * (componentType >= ComponentType.unsignedInt ? 4 : componentType >= ComponentType.short ? 2 : 1);
}

/** Works out the weights of a finished bundle and its packs, from their JSON and the headers of their images. */

import { type Glb, readGlb } from "../../format/glb.js";
import { type GltfJson, type PrimitiveJson, PrimitiveMode } from "../../format/gltf-json.js";
import type { Costumes } from "../../format/wardrobe.js";
import { groupBy } from "../../math/group-by.js";
import { sum } from "../../math/sum.js";
import { type AssembledFiles, AT_REST } from "../assemble.js";
import { imageMemoryBytes, imageSize } from "../image-header.js";
import { bytesOfGroups } from "./accessor-bytes.js";
import { figuresOf } from "./figures.js";
import type { MeshWeight, TextureWeight, Weights } from "./weights.js";

export function weighBundle({ glb: bytes, packs }: AssembledFiles, costumes?: Costumes): Weights {
  const glb = readGlb<GltfJson>(bytes);
  const [meshes, textures] = [weighMeshes(glb.json), weighTextures(glb)];
  const clips = [glb, ...packs.map((pack) => readGlb<GltfJson>(pack))].flatMap(({ json }) => weighClips(json));
  const total = sum([bytes, ...packs].map(({ length }) => length));
  const counted = sum([...meshes, ...textures, ...clips].map((item) => item.bytes));
  return {
    meshes: meshes.toSorted((a, b) => b.bytes + b.morphBytes - a.bytes - a.morphBytes),
    textures: textures.toSorted((a, b) => b.bytes - a.bytes),
    clips: clips.toSorted((a, b) => b.bytes - a.bytes),
    otherBytes: total - counted - sum(meshes.map(({ morphBytes }) => morphBytes)),
    figures: figuresOf(glb.json, costumes, meshes, textures),
  };
}

function weighMeshes(json: GltfJson): MeshWeight[] {
  const { meshes = [] } = json;
  const shapeOf = ({ attributes, indices, extras }: PrimitiveJson): number[] =>
    [...Object.values(attributes), indices, ...(extras?.lods ?? [])].filter((index) => typeof index === "number");
  const morphsOf = ({ targets = [] }: PrimitiveJson): number[] => targets.flatMap((target) => Object.values(target));
  const [bytes, morphBytes] = [shapeOf, morphsOf].map((accessorsOf) =>
    bytesOfGroups(
      json,
      meshes.map(({ primitives }) => primitives.flatMap(accessorsOf)),
    ),
  );
  return meshes.map(({ name = "", primitives }, index) => ({
    name,
    triangles: sum(primitives.map((primitive) => trianglesOf(json, primitive))),
    drawCalls: primitives.length,
    morphs: primitives[0]?.targets?.length ?? 0,
    bytes: bytes[index],
    morphBytes: morphBytes[index],
  }));
}

function trianglesOf(
  { accessors }: GltfJson,
  { attributes, indices, mode = PrimitiveMode.triangles }: PrimitiveJson,
): number {
  const corners = accessors[indices ?? attributes.POSITION].count;
  // The lower modes are points and lines, and the higher are strips and fans.
  return mode < PrimitiveMode.triangles ? 0 : mode === PrimitiveMode.triangles ? corners / 3 : corners - 2;
}

function weighTextures({ json: { images = [], bufferViews }, binary }: Glb<GltfJson>): TextureWeight[] {
  return images.map(({ name, mimeType = "", bufferView = 0 }, index) => {
    const { byteOffset = 0, byteLength } = bufferViews[bufferView];
    const image = binary.subarray(byteOffset, byteOffset + byteLength);
    return {
      name: name || `image ${index + 1}`,
      mimeType,
      bytes: byteLength,
      size: imageSize(image, mimeType),
      memoryBytes: imageMemoryBytes(image, mimeType),
    };
  });
}

/** Channels and accessors are JSON, which for a short clip outweighs the keys. So it counts as the clip's. */
function weighClips(json: GltfJson): Weights["clips"] {
  const clips = [...groupBy(json.animations ?? [], ({ name }) => name)].filter(([name]) => name !== AT_REST.name);
  const keys = clips.map(([, animations]) =>
    animations.flatMap(({ samplers }) => samplers.flatMap(({ input, output }) => [input, output])),
  );
  const keyBytes = bytesOfGroups(json, keys, (accessor) => JSON.stringify(accessor).length);
  return clips.map(([name, animations], index) => ({
    name,
    bytes: keyBytes[index] + JSON.stringify(animations).length,
  }));
}

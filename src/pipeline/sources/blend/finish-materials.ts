/** Completes the exporter's materials, which have only their images, with their factors and their baked textures. */

import type { BakeResult, LookFacts, MeshLayout } from "../../../blender/jobs.js";
import { Filter, type MaterialJson, Wrap } from "../../../format/gltf-json.js";
import { setMember } from "../../../format/material-values.js";
import type { MaterialsJson } from "../../../gltf/add-materials.js";
import { setMaterialValue, useExtension } from "../../../gltf/edit-materials.js";
import { groupBy } from "../../../math/group-by.js";
import { type ExportedMaterials, uvMapsOf } from "./exported-materials.js";
import type { PlannedPrimitive } from "./surfaces.js";

type BakedTexture = BakeResult["textures"][number];

export interface FinishedLook {
  look: LookFacts;
  /** The ids of the meshes that it was baked on. */
  objects: string[];
  baked?: BakeResult;
}

interface Use {
  layout: MeshLayout;
  primitive: PlannedPrimitive;
}

const UNLIT = "KHR_materials_unlit";
const WRAPS: Record<string, number> = { EXTEND: Wrap.clamp, CLIP: Wrap.clamp, MIRROR: Wrap.mirror };

/** The looks whose atlases follow a mesh's own layers, in order. */
export function atlasesOf(object: string, looks: readonly FinishedLook[]): FinishedLook[] {
  return looks.filter(({ objects, baked }) => baked?.atlasCorners.length && objects.includes(object));
}

/** Changes `exported`. The baked images follow its own, look after look. Returns the glTF materials of each look. */
export function finishMaterials(
  { json, meshes }: ExportedMaterials,
  layouts: readonly MeshLayout[],
  looks: readonly FinishedLook[],
): MaterialJson[][] {
  const all = layouts.flatMap((layout, at) => meshes[at].primitives.map((primitive) => ({ layout, primitive })));
  return looks.map((finished) => {
    const { look, baked } = finished;
    const own = all.filter(({ layout, primitive }) => layout.materials[primitive.slots[0]] === look.material);
    const textures = (baked?.textures ?? []).map((texture) => ({
      ...texture,
      index: addTexture(json, texture, look.name),
    }));
    return [...groupBy(own, ({ primitive }) => primitive.json.material ?? -1)].flatMap(([index, uses]) => {
      const material = json.materials?.[index];
      if (!material) return [];
      for (const { pointer, uvMap, index: texture } of textures) {
        const atlasOf = ({ object, layers }: MeshLayout): number =>
          layers.length + atlasesOf(object, looks).indexOf(finished);
        const texCoord = uvSetFor(material, uses, (layout) =>
          uvMap === null ? atlasOf(layout) : uvLayer(layout, uvMap),
        );
        setMember(material, pointer, { index: texture, texCoord: texCoord || undefined });
        // The mesh's tangents are those of its own UV map.
        if (pointer === "normalTexture" && uvMap === null)
          for (const { primitive } of uses)
            primitive.attributes = primitive.attributes.filter(({ name }) => name !== "TANGENT");
      }
      applyLook(json, material, look, baked?.values ?? look.values);
      return material;
    });
  });
}

function applyLook(json: MaterialsJson, material: MaterialJson, look: LookFacts, values: LookFacts["values"]): void {
  if (look.alphaMode) material.alphaMode = look.alphaMode === "OPAQUE" ? undefined : look.alphaMode;
  if (material.alphaMode !== "MASK") setMember(material, "alphaCutoff", undefined);
  for (const [pointer, value] of Object.entries(values)) setMaterialValue(json, material, pointer, value);
  if (look.isUnlit) {
    setMember(material, `extensions/${UNLIT}`, {});
    useExtension(json, UNLIT);
  }
}

function addTexture(
  json: MaterialsJson,
  { pointer, mimeType, extension, interpolation }: BakedTexture,
  material: string,
): number {
  const isSharp = interpolation === "Closest";
  const filters = isSharp ? [Filter.nearest, Filter.nearestMipmaps] : [Filter.linear, Filter.linearMipmaps];
  const sampler = { magFilter: filters[0], minFilter: filters[1], wrapS: WRAPS[extension], wrapT: WRAPS[extension] };
  json.images = [...(json.images ?? []), { mimeType, name: `${material}_${pointer.split("/").at(-1)}` }];
  json.samplers = [...(json.samplers ?? []), sampler];
  json.textures = [...(json.textures ?? []), { sampler: json.samplers.length - 1, source: json.images.length - 1 }];
  return json.textures.length - 1;
}

function uvLayer({ layers, renderedUv }: MeshLayout, name: string): number | null {
  const indexOf = (wanted: string | null): number =>
    layers.findIndex((layer) => layer.type === "UV" && layer.name === wanted);
  return [indexOf(name), indexOf(renderedUv)].find((index) => index >= 0) ?? null;
}

/**
 * Returns the set of texture coordinates that holds the layer, in all the material's primitives. A new set is put as
 * early as it can be, since some engines read textures by the first set alone.
 */
function uvSetFor(
  material: MaterialJson,
  uses: readonly Use[],
  layerIn: (layout: MeshLayout) => number | null,
): number {
  const sets = uses.map(({ primitive }) => primitive.attributes.filter(({ name }) => name.startsWith("TEXCOORD_")));
  const known = sets[0].findIndex((_, set) =>
    uses.every(({ layout }, at) => sets[at][set]?.layers[0] === layerIn(layout)),
  );
  if (known >= 0) return known;
  const hasTextures = JSON.stringify({ ...material, name: undefined, extras: undefined }).includes('Texture":');
  const added = hasTextures ? Math.max(0, ...uvMapsOf(material)) + 1 : 0;
  for (const [at, { layout, primitive }] of uses.entries()) {
    const before = Array.from({ length: added }, (_, set) => sets[at][set]?.layers[0] ?? null);
    const layers = [...before, layerIn(layout), ...sets[at].slice(added).map((set) => set.layers[0])];
    primitive.attributes = [
      ...primitive.attributes.filter((attribute) => !sets[at].includes(attribute)),
      ...layers.map((layer, set) => ({ name: `TEXCOORD_${set}`, layers: [layer, layer] })),
    ];
  }
  return added;
}

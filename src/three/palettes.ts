import { type Material, Mesh, type Object3D } from "three";
import type { GLTFParser } from "three/examples/jsm/loaders/GLTFLoader.js";
import type { GltfJson } from "../format/gltf-json.js";
import { mappingsOf, variantNamesOf } from "../format/wardrobe.js";
import { meshesIn } from "./parts.js";

/** The key in `userData` under which a mesh has its index in the model's palettes. Cloning keeps it. */
export const PALETTES_INDEX = "clipwrightPalettes";

/** For each of three.js's meshes that some palette changes: its material in each such palette. */
export type Palettes = ReadonlyMap<string, Material>[];

/** three.js's loader passes over `KHR_materials_variants`. `onRead` gets each material, with its index in the file. */
export async function readPalettes(
  parser: GLTFParser,
  scene: Object3D,
  onRead: (material: Material, index: number) => void,
): Promise<Palettes> {
  const json: GltfJson = parser.json;
  const names = variantNamesOf(json);
  const palettes: Palettes = [];
  for (const mesh of names.length > 0 ? meshesIn(scene) : []) {
    const { meshes = -1, primitives = -1 } = (parser.associations.get(mesh) ?? {}) as Record<string, number>;
    const own = new Map<string, Material>();
    for (const { material, variants } of mappingsOf(json.meshes?.[meshes]?.primitives[primitives] ?? {})) {
      // The loader fits a material to its geometry, as for vertex colours.
      const fitted = new Mesh<Mesh["geometry"], Material>(
        mesh.geometry,
        await parser.getDependency("material", material),
      );
      parser.assignFinalMaterial(fitted);
      onRead(fitted.material, material);
      for (const variant of variants) own.set(names[variant], fitted.material);
    }
    if (own.size > 0) mesh.userData[PALETTES_INDEX] = palettes.push(own) - 1;
  }
  return palettes;
}

import type { Material, Mesh, MeshPhysicalMaterial, Object3D, Texture } from "three";
import { isPlacement } from "../format/material-values.js";
import type { PoseLayout } from "../runtime/bundle.js";
import { MATERIAL_INDEX } from "./model.js";
import { PALETTES_INDEX, type Palettes } from "./palettes.js";
import { meshesIn } from "./parts.js";

type Write = (pose: Float32Array) => void;
/** An unlit material lacks most of these properties. */
type Shaded = Material & Partial<Omit<MeshPhysicalMaterial, keyof Material>>;

/** three.js's names for glTF's single numbers. */
const NUMBERS = {
  metallicFactor: "metalness",
  roughnessFactor: "roughness",
  emissiveStrength: "emissiveIntensity",
  alphaCutoff: "alphaTest",
  transmissionFactor: "transmission",
  ior: "ior",
  clearcoatFactor: "clearcoat",
  clearcoatRoughnessFactor: "clearcoatRoughness",
} as const;
const MAPS = {
  baseColorTexture: ["map"],
  metallicRoughnessTexture: ["metalnessMap", "roughnessMap"],
  emissiveTexture: ["emissiveMap"],
  normalTexture: ["normalMap"],
} as const;

/** Writes poses into one copy of a model's materials. Only the materials that clips change are copied. */
export class Materials {
  readonly #copies = new Map<Material, Shaded>();
  readonly #writes: Write[] = [];
  /** The copies of textures that clips move. They share their pixels with the model's. */
  readonly #placed: Texture[] = [];
  /** The meshes that some palette changes. */
  readonly #swapped: { mesh: Mesh; usual: Material; byPalette: Map<string, Material> }[] = [];

  constructor(layout: PoseLayout, scene: Object3D, palettes: Palettes) {
    for (const mesh of meshesIn(scene)) {
      const usual = this.#own(layout, mesh.material as Material);
      mesh.material = usual;
      const others = [...(palettes[mesh.userData[PALETTES_INDEX]] ?? [])];
      const byPalette = new Map(others.map(([palette, shared]) => [palette, this.#own(layout, shared)]));
      if (byPalette.size > 0) this.#swapped.push({ mesh, usual, byPalette });
    }
  }

  setPalette(palette: string): void {
    for (const { mesh, usual, byPalette } of this.#swapped) mesh.material = byPalette.get(palette) ?? usual;
  }

  show(pose: Float32Array): void {
    for (let k = 0; k < this.#writes.length; k++) this.#writes[k](pose);
    for (let k = 0; k < this.#placed.length; k++) place(this.#placed[k]);
  }

  dispose(): void {
    for (const own of [...this.#copies.values(), ...this.#placed]) own.dispose();
  }

  /** The material that this copy of the model shows in place of a shared one. */
  #own(layout: PoseLayout, shared: Material): Material {
    const values = layout.materials.filter(({ material }) => material === shared.userData[MATERIAL_INDEX]);
    if (values.length > 0 && !this.#copies.has(shared)) {
      const copy = shared.clone();
      // Cloning leaves these out, and a game may have set them when it configured the loader.
      Object.assign(copy, {
        onBeforeCompile: shared.onBeforeCompile,
        customProgramCacheKey: shared.customProgramCacheKey,
      });
      this.#copies.set(shared, copy);
      this.#writes.push(...values.flatMap(({ pointer, offset }) => this.#writesOf(copy, pointer, offset)));
    }
    return this.#copies.get(shared) ?? shared;
  }

  #writesOf(material: Shaded, pointer: string, at: number): Write[] {
    const parts = pointer.split("/");
    const name = parts[parts.length - 1];
    if (isPlacement(pointer)) {
      return this.#texturesOf(material, parts[parts.length - 4]).map((texture): Write => {
        if (name !== "rotation")
          return (pose) => (name === "offset" ? texture.offset : texture.repeat).fromArray(pose, at);
        return (pose) => {
          texture.rotation = pose[at];
        };
      });
    }
    if (name === "emissiveFactor") return [(pose) => material.emissive?.fromArray(pose, at)];
    if (name === "baseColorFactor") {
      const writeColor: Write = (pose) => {
        material.color?.fromArray(pose, at);
        material.opacity = pose[at + 3];
      };
      return [writeColor];
    }
    const { normalScale } = material;
    if (name === "scale" && normalScale) {
      // The loader turns Y over for a mesh that has no tangents.
      const sign = Object.is(normalScale.x, normalScale.y) ? 1 : -1;
      return [(pose) => normalScale.set(pose[at], pose[at] * sign)];
    }
    const property = NUMBERS[name as keyof typeof NUMBERS];
    const writeNumber: Write = (pose) => {
      material[property] = pose[at];
    };
    return property in material ? [writeNumber] : [];
  }

  #texturesOf(material: Shaded, slot: string): Texture[] {
    return (MAPS[slot as keyof typeof MAPS] ?? []).flatMap((map) => {
      const texture = material[map];
      if (!texture || this.#placed.includes(texture)) return texture ?? [];
      const copy = Object.assign(texture.clone(), { matrixAutoUpdate: false });
      material[map] = copy;
      this.#placed.push(copy);
      return copy;
    });
  }
}

/** glTF scales a texture before it turns it, and three.js does so after. */
function place({ matrix, offset, repeat, rotation }: Texture): void {
  const cosine = Math.cos(rotation);
  const sine = Math.sin(rotation);
  matrix.set(repeat.x * cosine, repeat.y * sine, offset.x, -repeat.x * sine, repeat.y * cosine, offset.y, 0, 0, 1);
}

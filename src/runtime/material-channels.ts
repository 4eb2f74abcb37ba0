import { type AnimationJson, type GltfJson, materialTarget } from "../format/gltf-json.js";
import { isPlacement, materialValue } from "../format/material-values.js";
import { mappingsOf } from "../format/wardrobe.js";

/** A value of a material that some clip changes. */
export interface MaterialChannel {
  material: number;
  pointer: string;
  rest: number[];
  /** The first node that shows the material, whose weight it takes in a mask. */
  node: number;
  /** It places a texture that only ever jumps, as between the cells of an atlas. */
  isSwitch: boolean;
}

export function materialChannels(json: GltfJson, clips: readonly AnimationJson[]): MaterialChannel[] {
  const { nodes, meshes = [], materials = [], accessors } = json;
  const found = new Map<string, MaterialChannel>();
  for (const { channels, samplers } of clips) {
    for (const { sampler, target } of channels) {
      const { material = -1, pointer = "" } = materialTarget(target) ?? {};
      if (!materials[material]) continue;
      const shows = (mesh = -1): boolean =>
        meshes[mesh]?.primitives.some((each) => [each, ...mappingsOf(each)].some((own) => own.material === material));
      const channel = found.get(`${material}/${pointer}`) ?? {
        material,
        pointer,
        rest: materialValue(materials[material], pointer),
        node: nodes.findIndex(({ mesh }) => shows(mesh)),
        isSwitch: isPlacement(pointer),
      };
      const { input, interpolation } = samplers[sampler];
      channel.isSwitch &&= interpolation === "STEP" || accessors[input].count === 1;
      found.set(`${material}/${pointer}`, channel);
    }
  }
  return [...found.values()];
}

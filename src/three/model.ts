import {
  AdditiveAnimationBlendMode,
  AnimationClip,
  type BufferGeometry,
  type Material,
  type Mesh,
  type Object3D,
  PropertyBinding,
  type Texture,
} from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
import { clipsOf } from "../format/gltf-json.js";
import { SCALE, TRS } from "../math/trs.js";
import type { Character } from "../runtime/character.js";
import { type CostumeNode, costumeNodesOf } from "./costumes.js";
import { type ModelLods, readLods } from "./lods.js";
import { type Palettes, readPalettes } from "./palettes.js";
import { meshesIn, NODE_INDEX } from "./parts.js";
import { tracksOf } from "./tracks.js";

/** One revision of a character, as three.js has read it. */
export interface Model {
  revision: number;
  scene: Object3D;
  nodes: Object3D[];
  /** Those of the bundle, and of the packs that have been asked for. */
  clips: AnimationClip[];
  costumes: CostumeNode[];
  palettes: Palettes;
  lods?: ModelLods;
}

/** The key in `userData` under which a material has its index in the file. */
export const MATERIAL_INDEX = "clipwrightMaterial";

export async function readModel(character: Character, configure?: (loader: GLTFLoader) => void): Promise<Model> {
  const { revision, bundle, data } = character;
  const loader = new GLTFLoader();
  if (bundle.decoder) loader.setMeshoptDecoder(bundle.decoder as Parameters<GLTFLoader["setMeshoptDecoder"]>[0]);
  configure?.(loader);
  if (bundle.needsKtx2 && !loader.ktx2Loader && "Worker" in globalThis)
    loader.setKTX2Loader(await (await import("./ktx2-loader.js")).sharedKtx2Loader());
  const gltf = await loader.parseAsync(new Uint8Array(bundle.bytes).buffer, "");
  const nodes: Object3D[] = await gltf.parser.getDependencies("node");
  for (const [index, node] of nodes.entries()) {
    node.userData[NODE_INDEX] = index;
    // three.js culls a skinned mesh by the bounds of one pose, and a clip can move the mesh far outside those bounds.
    node.traverse((part) => {
      if ("isSkinnedMesh" in part) part.frustumCulled = false;
      const { material } = part as Partial<Mesh<BufferGeometry, Material>>;
      if (material) material.userData[MATERIAL_INDEX] = gltf.parser.associations.get(material)?.materials;
    });
  }
  const palettes = await readPalettes(gltf.parser, gltf.scene, (material, index) => {
    material.userData[MATERIAL_INDEX] = index;
  });
  const clips = gltf.animations
    .slice(0, clipsOf(gltf.parser.json).length)
    .filter(({ name }) => Object.hasOwn(character.data.clips, name));
  if (revision === character.revision) for (const clip of clips) markAdditive(clip, character, nodes);
  const lods = data.lods && (await readLods(gltf, nodes, data.lods));
  return { revision, scene: gltf.scene, nodes, clips, costumes: costumeNodesOf(gltf.parser.json), palettes, lods };
}

/** The model's clips, with those of any pack that has been loaded since it was read. */
export function clipsWithPacks(model: Model, character: Character): AnimationClip[] {
  const { clips, nodes, revision } = model;
  const packs = revision === character.revision ? [...character.contents.packs.values()] : [];
  for (const name of packs.flatMap((pack) => pack.clips).filter((own) => !clips.some((clip) => clip.name === own))) {
    const clip = new AnimationClip(
      name,
      -1,
      character.curvesInPack(name).flatMap((curve) => tracksOf(curve, nodes)),
    );
    markAdditive(clip, character, nodes);
    clips.push(clip);
  }
  return clips;
}

/** Frees the graphics card's resources that the model's copies share. */
export function freeModel({ scene, palettes }: Model): void {
  const meshes = meshesIn(scene);
  for (const { geometry } of meshes) geometry.dispose();
  for (const each of [...meshes.flatMap(({ material }) => material), ...palettes.flatMap((own) => [...own.values()])]) {
    for (const value of Object.values(each)) if ((value as Texture | null)?.isTexture) value.dispose();
    each.dispose();
  }
}

/**
 * three.js adds an additive clip's scale, but the bundle stores a factor to multiply by. So scale tracks are converted.
 */
function markAdditive(clip: AnimationClip, character: Character, nodes: readonly Object3D[]): void {
  const additive = character.data.clips[clip.name]?.additive;
  if (!additive) return;
  clip.blendMode = AdditiveAnimationBlendMode;
  const reference = character.createPose();
  const { reference: from } = additive;
  // If the reference clip is itself additive, the bundle does not hold its pose. The rest pose's scale is used instead.
  if (from !== "rest" && !character.data.clips[from.clip].additive && character.hasPoses(from.clip))
    character.sampleClip(from.clip, from.frame, reference);
  for (const track of clip.tracks) {
    const { nodeName, propertyName } = PropertyBinding.parseTrackName(track.name);
    if (propertyName !== "scale") continue;
    const at = nodes.findIndex(({ name }) => name === nodeName) * TRS + SCALE;
    track.values = track.values.map((factor, index) => (factor - 1) * reference[at + (index % 3)]);
  }
}

import {
  AdditiveAnimationBlendMode,
  type AnimationClip,
  type Mesh,
  type Object3D,
  PropertyBinding,
  type Texture,
} from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
import { SCALE, TRS } from "../math/trs.js";
import type { Character } from "../runtime/character.js";

/** One revision of a character, as three.js has read it. */
export interface Model {
  revision: number;
  scene: Object3D;
  clips: AnimationClip[];
}

/** The key in `userData` under which an object has its node's index. Cloning keeps it. */
export const NODE_INDEX = "clipwrightNode";

export async function readModel(character: Character, configure?: (loader: GLTFLoader) => void): Promise<Model> {
  const { revision, bundle } = character;
  const loader = new GLTFLoader();
  if (bundle.decoder) loader.setMeshoptDecoder(bundle.decoder as Parameters<GLTFLoader["setMeshoptDecoder"]>[0]);
  configure?.(loader);
  const gltf = await loader.parseAsync(new Uint8Array(bundle.bytes).buffer, "");
  const nodes: Object3D[] = await gltf.parser.getDependencies("node");
  for (const [index, node] of nodes.entries()) {
    node.userData[NODE_INDEX] = index;
    // three.js culls a skinned mesh by one pose's bounds, and a clip can carry it far from those.
    node.traverse((part) => {
      if ("isSkinnedMesh" in part) part.frustumCulled = false;
    });
  }
  if (revision === character.revision) for (const clip of gltf.animations) markAdditive(clip, character, nodes);
  return { revision, scene: gltf.scene, clips: gltf.animations };
}

/** Frees what its copies share on the graphics card. */
export function freeModel({ scene }: Model): void {
  for (const { geometry, material } of scene.getObjectsByProperty("isMesh", true) as Mesh[]) {
    geometry.dispose();
    for (const each of [material].flat()) {
      for (const value of Object.values(each)) if ((value as Texture | null)?.isTexture) value.dispose();
      each.dispose();
    }
  }
}

/** three.js adds a difference of scale where the bundle multiplies by one, so those tracks are converted. */
function markAdditive(clip: AnimationClip, character: Character, nodes: readonly Object3D[]): void {
  const additive = character.data.clips[clip.name]?.additive;
  if (!additive) return;
  clip.blendMode = AdditiveAnimationBlendMode;
  const reference = character.createPose();
  const { reference: from } = additive;
  // A clip that is its own reference no longer has that pose, and its scale is then taken as at rest.
  if (from !== "rest" && !character.data.clips[from.clip].additive)
    character.sampleClip(from.clip, from.frame, reference);
  for (const track of clip.tracks) {
    const { nodeName, propertyName } = PropertyBinding.parseTrackName(track.name);
    if (propertyName !== "scale") continue;
    const at = nodes.findIndex(({ name }) => name === nodeName) * TRS + SCALE;
    track.values = track.values.map((factor, index) => (factor - 1) * reference[at + (index % 3)]);
  }
}

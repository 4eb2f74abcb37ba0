import type { AnimationClip, Object3D } from "three";
import type { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
import { clone } from "three/examples/jsm/utils/SkeletonUtils.js";
import type { Character, Names } from "../runtime/character.js";
import type { Library } from "../runtime/library.js";
import type { PlayerOptions } from "../runtime/player.js";
import { Instance } from "./instance.js";
import { clipsWithPacks, freeModel, readModel } from "./model.js";

export type { Instance };

export interface ThreeOptions {
  /** Lets you add your own plugins to the loader. The library's meshopt decoder is already set. */
  configureLoader?(loader: GLTFLoader): void;
}

/** A character loaded into three.js. It follows the library's rebuilds. */
export interface ThreeCharacter<Own extends Names = Names> {
  readonly character: Character<Own>;
  /** Makes a copy that Clipwright's runtime animates. */
  createInstance(options?: PlayerOptions<Own>): Instance<Own>;
  /** Makes a copy that nothing animates, for use with three.js's own AnimationMixer. */
  createModel(): Object3D;
  /** The clips for an AnimationMixer. Additive clips have their blend mode set. A pack adds its own once loaded. */
  readonly clips: readonly AnimationClip[];
  /** Frees the geometry, materials and textures that its copies share, and stops following rebuilds. */
  dispose(): void;
}

export async function loadCharacter<Characters extends Record<string, Names>, Id extends keyof Characters & string>(
  library: Library<Characters>,
  id: Id,
  { configureLoader }: ThreeOptions = {},
): Promise<ThreeCharacter<Characters[Id]>> {
  const character = await library.load(id);
  const read = () => readModel(character as Character, configureLoader);
  let model = await read();
  const catchUp = async (): Promise<void> => {
    while (model.revision !== character.revision) {
      const old = model;
      model = await read();
      freeModel(old);
    }
  };
  const stopFollowing = character.onSwap(catchUp);
  await catchUp();
  return {
    character,
    createInstance: (options) => new Instance(character, () => model, options),
    createModel: () => clone(model.scene),
    get clips() {
      return clipsWithPacks(model, character as Character);
    },
    dispose() {
      stopFollowing();
      freeModel(model);
    },
  };
}

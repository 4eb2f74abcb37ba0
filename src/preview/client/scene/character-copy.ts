import { effect } from "@preact/signals";
import { type Material, MeshLambertMaterial, type Object3D } from "three";
import type { Character } from "../../../runtime/character.js";
import type { Place } from "../../../runtime/place.js";
import type { Instance, ThreeCharacter } from "../../../three/index.js";
import { meshesIn } from "../../../three/parts.js";
import { lookOf } from "../model/looks.js";
import { createPoser, type Moment } from "../model/sequence.js";

/** One copy of a character on the stage, in the chosen look. With a tint, it is see-through and in a single colour. */
export class CharacterCopy {
  readonly character: Character;
  readonly object: Object3D;
  readonly #instance: Instance;
  readonly #poseAt: (moment: Moment) => Float32Array;
  readonly #stopDressing: () => void;

  constructor(build: ThreeCharacter, tint?: Material) {
    this.character = build.character;
    this.#instance = build.createInstance();
    this.#poseAt = createPoser(build.character);
    this.object = this.#instance.object;
    for (const mesh of meshesIn(this.object)) {
      if (tint) mesh.material = tint;
      else mesh.castShadow = true;
    }
    this.#stopDressing = effect(() => {
      const { costume, palette, level } = lookOf(this.character.data);
      this.#instance.setCostume(costume);
      this.#instance.lod = level;
      // A palette's materials would replace the tint.
      if (!tint) this.#instance.setPalette(palette);
    });
  }

  /** Shows a recorded frame. With no frame, the copy is hidden. */
  show(moment: Moment | undefined): Float32Array | undefined {
    this.object.visible = false;
    return moment && this.showPose(this.#poseAt(moment), moment.place);
  }

  showPose(pose: Float32Array, place: Place): Float32Array {
    this.object.visible = true;
    this.#instance.showActor({ pose, place });
    return pose;
  }

  dispose(): void {
    this.#stopDressing();
    this.object.removeFromParent();
    this.#instance.dispose();
  }
}

export function tintOf(color: number, opacity: number): Material {
  // The tinted copy is pushed back, so that the character itself shows wherever nothing has moved.
  const behind = { polygonOffset: true, polygonOffsetFactor: 2, polygonOffsetUnits: 8 };
  return new MeshLambertMaterial({ color, opacity, transparent: true, depthWrite: false, ...behind });
}

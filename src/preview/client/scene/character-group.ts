import { Group } from "three";
import type { Place } from "../../../runtime/place.js";
import type { ThreeCharacter } from "../../../three/index.js";
import type { Moment } from "../model/sequence.js";
import { CharacterCopy, tintOf } from "./character-copy.js";

const [EARLIER, LATER] = [0x3ddc84, 0x4c8dff];
/** The offsets are in frames at 60 fps. The colours are those of Blender's onion skins. */
const NEIGHBOURS = [
  { offset: -4, tint: tintOf(EARLIER, 0.12) },
  { offset: -2, tint: tintOf(EARLIER, 0.25) },
  { offset: 2, tint: tintOf(LATER, 0.25) },
  { offset: 4, tint: tintOf(LATER, 0.12) },
];
const FREE_AFTER_MS = 2000;
const GHOST = tintOf(0xff5fd2, 0.4);

/** An old build is freed later, so that the new build's first picture still finds its shaders compiled. */
export function retire(build: ThreeCharacter): void {
  setTimeout(() => build.dispose(), FREE_AFTER_MS);
}

/** The character, its neighbouring frames, and the ghost of the previous save. */
export class CharacterGroup extends Group {
  #builds: (ThreeCharacter | undefined)[] = [];
  #main?: CharacterCopy;
  #ghost?: CharacterCopy;
  #neighbours: CharacterCopy[] = [];

  use(build: ThreeCharacter | undefined, previous: ThreeCharacter | undefined): void {
    if (build === this.#builds[0] && previous === this.#builds[1]) return;
    for (const copy of [this.#main, this.#ghost, ...this.#neighbours]) copy?.dispose();
    const retired = this.#builds.filter((old) => old !== build && old !== previous);
    this.#builds = [build, previous];
    this.#main = build && new CharacterCopy(build);
    this.#ghost = previous && new CharacterCopy(previous, GHOST);
    this.#neighbours = build ? NEIGHBOURS.map(({ tint }) => new CharacterCopy(build, tint)) : [];
    for (const copy of [this.#main, this.#ghost, ...this.#neighbours]) if (copy) this.add(copy.object);
    for (const old of retired) if (old) retire(old);
  }

  /** Returns the character's pose. */
  show(moment: Moment | undefined, ghost: Moment | undefined): Float32Array | undefined {
    this.#ghost?.show(ghost);
    return this.#main?.show(moment);
  }

  showPose(pose: Float32Array, place: Place): void {
    this.#ghost?.show(undefined);
    this.#main?.showPose(pose, place);
  }

  showNeighbours(moments: readonly Moment[], position: number): void {
    for (const [index, copy] of this.#neighbours.entries()) {
      const scale = Math.max(0.5, copy.character.data.fps / 60);
      copy.show(moments[position + Math.round(NEIGHBOURS[index].offset * scale)]);
    }
  }
}

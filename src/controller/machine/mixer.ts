import type { CharacterData } from "../../format/character-data.js";
import type { Character } from "../../runtime/character.js";
import type { MovingParts } from "../../runtime/moving-parts.js";
import { addPose, blendPoses } from "../../runtime/pose.js";
import { shared } from "../../runtime/shared.js";
import type { Layer } from "./layer.js";
import type { Parameters } from "./parameters.js";
import type { Playback } from "./playback.js";

const clock = new Float64Array(1);
const share = new Float64Array(1);

/** Makes the pose of a controller's layers. It keeps nothing between calls, so a character's controllers share one. */
export class Mixer {
  static readonly #of = shared((_: CharacterData, character: Character) => new Mixer(character));

  static of(character: Character): Mixer {
    return Mixer.#of(character.data, character);
  }

  readonly #parts: MovingParts;
  readonly #ofLayer: Float32Array;
  readonly #ofState: Float32Array;
  readonly #ofClip: Float32Array;
  readonly #masks: (Float32Array | undefined)[];
  readonly #widenedMask: Float32Array;

  private constructor(private readonly character: Character) {
    [this.#ofLayer, this.#ofState, this.#ofClip] = [0, 1, 2].map(() => character.createPose());
    this.#parts = character.bundle.parts;
    const layers = character.data.controller?.layers ?? [];
    this.#masks = layers.map(({ mask }) => (mask === undefined ? undefined : character.createMask(mask)));
    this.#widenedMask = new Float32Array(character.layout.nodes.length);
  }

  mix(layers: readonly Layer[], parameters: Parameters, pose: Float32Array): void {
    pose.set(this.character.bundle.rest);
    for (let index = 0; index < layers.length; index++) {
      const { data, fader, weight } = layers[index];
      if (weight === 0 || (fader.count === 1 && fader.present.cover === 0 && fader.present.tree.postures.length === 0))
        continue;
      const below = data.additive ? this.#parts.noDifference : pose;
      for (let k = 0; k < fader.count; k++) {
        this.#sample(fader.at(k), parameters, below, k === 0 ? this.#ofLayer : this.#ofState);
        share[0] = fader.at(k).fade;
        if (k > 0) blendPoses(this.#parts, this.#ofLayer, this.#ofState, share);
      }
      const mask = this.#maskOf(index, parameters.amount(data.wholeBody ?? 0));
      share[0] = weight;
      if (data.additive) addPose(this.#parts, pose, this.#ofLayer, share, mask);
      else if (mask || weight < 1) blendPoses(this.#parts, pose, this.#ofLayer, share, mask);
      else pose.set(this.#ofLayer);
    }
  }

  #sample(
    { tree, weights, phase, loops }: Playback,
    parameters: Parameters,
    below: Float32Array,
    out: Float32Array,
  ): void {
    const { character } = this;
    let total = 0;
    for (let k = 0; k < tree.leaves.length; k++) {
      if (weights[k] === 0) continue;
      const leaf = tree.leaves[k];
      const target = total === 0 ? out : this.#ofClip;
      clock[0] = phase;
      leaf.toStateTime(clock, 0);
      leaf.timing.toPoseTime(clock);
      clock[0] /= character.data.fps;
      if (leaf.name === undefined) target.set(below);
      else character.sampleAt(leaf.name, clock, target);
      total += weights[k];
      share[0] = weights[k] / total;
      if (target !== out) blendPoses(this.#parts, out, target, share);
    }
    for (let k = 0; k < tree.postures.length; k++) {
      const { clip, weight, frames } = tree.postures[k];
      share[0] = parameters.amount(weight);
      if (share[0] === 0) continue;
      clock[0] = ((loops ? phase - Math.floor(phase) : phase) * frames) / character.data.fps;
      const posture = character.packedClip(clip);
      posture.sample(clock, this.#ofClip);
      addPose(posture.parts, out, this.#ofClip, share);
    }
  }

  #maskOf(layer: number, wholeBody: number): Float32Array | undefined {
    const mask = this.#masks[layer];
    if (!mask || wholeBody === 0) return mask;
    if (wholeBody === 1) return undefined;
    for (let node = 0; node < mask.length; node++) this.#widenedMask[node] = mask[node] + (1 - mask[node]) * wholeBody;
    return this.#widenedMask;
  }
}

import type { CharacterData } from "../../format/character-data.js";
import type { Character } from "../../runtime/character.js";
import type { MovingParts } from "../../runtime/moving-parts.js";
import { addPose, blendPoses } from "../../runtime/pose.js";
import { shared } from "../../runtime/shared.js";
import type { Fader } from "./fader.js";
import type { Layer } from "./layer.js";
import { LayerMask } from "./layer-mask.js";
import type { Parameters } from "./parameters.js";
import type { Playback } from "./playback.js";

const clock = new Float64Array(1);
const share = new Float64Array(1);

/** What one layer gives to the pose that is being made. */
class Contribution {
  /** The parts of the layer that show, or undefined if none do. */
  parts: MovingParts | undefined = undefined;
  /** It is undefined if the layer plays on the whole body. */
  mask: Float32Array | undefined = undefined;
  readonly weight = new Float64Array(1);
}

/** Makes the pose of a controller's layers. It keeps nothing between calls, so a character's controllers share one. */
export class Mixer {
  static readonly #of = shared((_: CharacterData, character: Character) => new Mixer(character));

  static of(character: Character): Mixer {
    return Mixer.#of(character.data, character);
  }

  readonly #parts: MovingParts;
  readonly #fps: number;
  readonly #ofLayer: Float32Array;
  readonly #ofState: Float32Array;
  readonly #ofClip: Float32Array;
  readonly #masks: (LayerMask | undefined)[];
  readonly #contributions: Contribution[];

  private constructor(private readonly character: Character) {
    [this.#ofLayer, this.#ofState, this.#ofClip] = [0, 1, 2].map(() => character.createPose());
    this.#parts = character.bundle.parts;
    this.#fps = character.data.fps;
    const layers = character.data.controller?.layers ?? [];
    this.#masks = layers.map(({ mask }) =>
      mask === undefined ? undefined : new LayerMask(character.createMask(mask)),
    );
    this.#contributions = layers.map(() => new Contribution());
  }

  mix(layers: readonly Layer[], parameters: Parameters, pose: Float32Array): void {
    this.#plan(layers, parameters);
    pose.set(this.character.bundle.rest);
    for (let index = 0; index < layers.length; index++) {
      const { parts, mask, weight } = this.#contributions[index];
      if (parts === undefined) continue;
      const { data, fader } = layers[index];
      const below = data.additive ? parts.noDifference : pose;
      for (let k = 0; k < fader.count; k++) {
        this.#sample(fader.at(k), parameters, parts, below, k === 0 ? this.#ofLayer : this.#ofState);
        share[0] = fader.at(k).fade;
        if (k > 0) blendPoses(parts, this.#ofLayer, this.#ofState, share);
      }
      if (data.additive) addPose(parts, pose, this.#ofLayer, weight, mask);
      else if (mask || weight[0] < 1) blendPoses(parts, pose, this.#ofLayer, weight, mask);
      else pose.set(this.#ofLayer);
    }
  }

  /** Goes from the top layer down, so that no time is spent on the parts of a layer that a higher one hides. */
  #plan(layers: readonly Layer[], parameters: Parameters): void {
    let showing: MovingParts | undefined = this.#parts;
    for (let index = layers.length - 1; index >= 0; index--) {
      const { data, fader, weight } = layers[index];
      const contribution = this.#contributions[index];
      contribution.parts = undefined;
      if (showing === undefined || weight === 0 || isEmpty(fader)) continue;
      share[0] = parameters.amount(data.wholeBody ?? 0);
      const mask: LayerMask | undefined = share[0] === 1 ? undefined : this.#masks[index];
      contribution.parts = mask && share[0] === 0 ? mask.reached(showing) : showing;
      contribution.mask = mask?.weights(share);
      contribution.weight[0] = weight;
      if (weight === 1 && !data.additive && isOpaque(fader)) showing = mask?.leftOver(showing);
    }
  }

  #sample(
    { tree, weights, phase, loops }: Playback,
    parameters: Parameters,
    parts: MovingParts,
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
      clock[0] /= this.#fps;
      if (leaf.name === undefined) target.set(below);
      else character.packedClip(leaf.name).sample(clock, target, parts);
      total += weights[k];
      share[0] = weights[k] / total;
      if (target !== out) blendPoses(parts, out, target, share);
    }
    for (let k = 0; k < tree.postures.length; k++) {
      const { clip, weight, frames } = tree.postures[k];
      share[0] = parameters.amount(weight);
      if (share[0] === 0) continue;
      clock[0] = ((loops ? phase - Math.floor(phase) : phase) * frames) / this.#fps;
      const posture = character.packedClip(clip);
      posture.sample(clock, this.#ofClip);
      addPose(posture.parts, out, this.#ofClip, share);
    }
  }
}

function isEmpty({ count, present }: Fader): boolean {
  return count === 1 && present.cover === 0 && present.tree.postures.length === 0;
}

/** Whether none of the states that it shows can let the layers below show through. */
function isOpaque(fader: Fader): boolean {
  for (let k = 0; k < fader.count; k++) if (!fader.at(k).tree.isOpaque) return false;
  return true;
}

import type { Character } from "../../runtime/character.js";
import type { Layer } from "./layer.js";
import type { Parameters } from "./parameters.js";
import type { Playback } from "./playback.js";

const clock = new Float64Array(1);
const mixers = new WeakMap<object, Mixer>();

/** Makes the pose of a controller's layers. It keeps nothing between calls, so a character's controllers share one. */
export class Mixer {
  static of(character: Character): Mixer {
    const mixer = mixers.get(character.data) ?? new Mixer(character);
    mixers.set(character.data, mixer);
    return mixer;
  }

  readonly #ofLayer: Float32Array;
  readonly #ofState: Float32Array;
  readonly #ofClip: Float32Array;
  readonly #noDifference: Float32Array;
  readonly #masks: (Float32Array | undefined)[];
  readonly #widenedMask: Float32Array;

  private constructor(private readonly character: Character) {
    [this.#ofLayer, this.#ofState, this.#ofClip] = [0, 1, 2].map(() => character.createPose());
    this.#noDifference = character.bundle.noDifference();
    const layers = character.data.controller?.layers ?? [];
    this.#masks = layers.map(({ mask }) => (mask === undefined ? undefined : character.createMask(mask)));
    this.#widenedMask = new Float32Array(character.layout.nodes.length);
  }

  mix(layers: readonly Layer[], parameters: Parameters, pose: Float32Array): void {
    pose.set(this.character.bundle.rest);
    for (let index = 0; index < layers.length; index++) {
      const { data, fader, weight } = layers[index];
      if (weight === 0 || (fader.count === 1 && fader.present.cover === 0 && fader.present.state.postures.length === 0))
        continue;
      const below = data.additive ? this.#noDifference : pose;
      for (let k = 0; k < fader.count; k++) {
        this.#sample(fader.playbacks[k], parameters, below, k === 0 ? this.#ofLayer : this.#ofState);
        if (k > 0) this.character.blend(this.#ofLayer, this.#ofState, fader.playbacks[k].fade);
      }
      const mask = this.#maskOf(index, parameters.amount(data.wholeBody ?? 0));
      if (data.additive) this.character.add(pose, this.#ofLayer, weight, mask);
      else if (mask || weight < 1) this.character.blend(pose, this.#ofLayer, weight, mask);
      else pose.set(this.#ofLayer);
    }
  }

  #sample(
    { tree, weights, phase, state, loops }: Playback,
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
      if (target !== out) character.blend(out, target, weights[k] / total);
    }
    for (let k = 0; k < state.postures.length; k++) {
      const { clip, weight } = state.postures[k];
      const amount = parameters.amount(weight);
      if (amount === 0) continue;
      clock[0] = ((loops ? phase % 1 : phase) * character.data.clips[clip].frames) / character.data.fps;
      character.sampleAt(clip, clock, this.#ofClip);
      character.add(out, this.#ofClip, amount);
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

import type { CharacterData } from "../../format/character-data.js";
import type { ControllerData } from "../../format/controller-data.js";
import { TRAVEL } from "../../runtime/root-motion.js";
import { Layer, type LayerHost } from "./layer.js";
import { Parameters } from "./parameters.js";

/** A controller's parameters and layers: all that a game's result can depend on. It never looks at a pose. */
export class Machine {
  readonly parameters: Parameters;
  readonly layers: readonly Layer[];
  /** The last step's root motion, then how much the feet are to be planted. */
  readonly output = new Float64Array(TRAVEL + 1);
  /** Each layer's mask at the root. */
  readonly #rootWeights: number[];

  constructor(data: CharacterData, controller: ControllerData, host: Pick<LayerHost, "callbacks" | "inertialize">) {
    this.parameters = new Parameters(controller.parameters);
    const whole = { ...host, data, parameters: this.parameters };
    this.layers = controller.layers.map((layer, index) => new Layer(layer, index, whole));
    this.#rootWeights = controller.layers.map(({ mask }) => (mask === undefined ? 1 : (data.masks?.[mask][0] ?? 1)));
    this.#gather();
  }

  get memories(): Float64Array[] {
    return [this.output, this.parameters.memory, ...this.layers.flatMap(({ memories }) => memories)];
  }

  step(seconds: number): void {
    this.parameters.beginStep(seconds);
    try {
      for (let index = 0; index < this.layers.length; index++) this.layers[index].step(seconds);
    } finally {
      this.parameters.endStep(seconds);
    }
    this.#gather();
  }

  /** Keeps what still has its name, after a rebuild. */
  continueFrom(old: Machine): void {
    for (const [index, { name, type }] of this.parameters.data.entries()) {
      const before = old.parameters.data.findIndex((other) => other.name === name && other.type === type);
      if (before < 0) continue;
      this.parameters.memory[index] = old.parameters.memory[before];
      this.parameters.memory[this.parameters.data.length + index] =
        old.parameters.memory[old.parameters.data.length + before];
    }
    for (const before of old.layers) {
      const layer = this.layers.find(({ name }) => name === before.name);
      if (layer) layer.continueFrom(before);
      else before.stop();
    }
  }

  /** A layer moves the character, and plants its feet, as far as it covers the root. */
  #gather(): void {
    const { output } = this;
    output.fill(0);
    for (let index = 0; index < this.layers.length; index++) {
      const { data, fader, travel, weight } = this.layers[index];
      if (data.additive) continue;
      const masked = this.#rootWeights[index];
      const share = weight * (masked + (1 - masked) * this.parameters.amount(data.wholeBody ?? 0));
      let cover = 0;
      let footIk = 0;
      for (let k = 0; k < fader.count; k++) {
        cover += fader.share(k) * fader.playbacks[k].cover;
        footIk += fader.share(k) * fader.playbacks[k].footIk;
      }
      for (let k = 0; k < TRAVEL; k++) output[k] = output[k] * (1 - share * travel[TRAVEL]) + share * travel[k];
      output[TRAVEL] = output[TRAVEL] * (1 - share * cover) + share * footIk;
    }
  }
}

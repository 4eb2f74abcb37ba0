import type { CharacterData } from "../../format/character-data.js";
import type { ControllerData } from "../../format/controller-data.js";
import { clearTravel, TRAVEL } from "../../runtime/root-motion.js";
import { shared } from "../../runtime/shared.js";
import { keyPart, type Part, part, type SavedParts, takeOver } from "../snapshot/parts.js";
import { Layer, type LayerHost } from "./layer.js";
import { Parameters } from "./parameters.js";

/** Each layer's mask at the root. */
const rootWeightsOf = shared(({ layers }: ControllerData, data: CharacterData) =>
  layers.map(({ mask }) => (mask === undefined ? 1 : (data.masks?.[mask][0] ?? 1))),
);

/**
 * A controller's parameters and layers. They are all that a game's result can depend on, and they never read a pose.
 */
export class Machine {
  readonly parameters: Parameters;
  readonly layers: readonly Layer[];
  /** The last step's root motion, then how much the feet are to be planted. */
  readonly output = new Float64Array(TRAVEL + 1);
  /** All of the memory that changes as it plays, which a snapshot saves. */
  readonly parts: readonly Part[];
  readonly #outputPart = part(this.output, "output");
  /** The number of layers is saved, so that another build can tell whether it has found them all. */
  readonly #layerCount: Part;
  readonly #rootWeights: number[];

  constructor(
    data: CharacterData,
    controller: ControllerData,
    { callbacks, inertialize }: Pick<LayerHost, "callbacks" | "inertialize">,
  ) {
    this.parameters = new Parameters(controller.parameters);
    // An object that is made by spreading can get a shape of its own, which would slow every layer that reads one.
    const host = { callbacks, inertialize, data, parameters: this.parameters };
    this.layers = controller.layers.map((layer, index) => new Layer(layer, index, host));
    this.#rootWeights = rootWeightsOf(controller, data);
    this.#layerCount = keyPart(Float64Array.of(this.layers.length), "layers");
    this.parts = [
      this.#outputPart,
      this.#layerCount,
      ...this.parameters.parts,
      ...this.layers.flatMap(({ parts }) => parts),
    ];
    this.#gather(0);
  }

  step(seconds: number): void {
    this.parameters.beginStep(seconds);
    for (let index = 0; index < this.layers.length; index++) this.layers[index].fader.beginStep();
    try {
      for (let index = 0; index < this.layers.length; index++) this.layers[index].step(seconds);
    } finally {
      this.parameters.endStep(seconds);
    }
    this.#gather(seconds);
  }

  /** Copies everything that still has the same name from another build's parts. Returns what no longer fits. */
  continueFrom(saved: SavedParts): string[] {
    takeOver([this.#outputPart], saved);
    const lost = this.parameters.continueFrom(saved).map((name) => `its value of ${name}`);
    const found = this.layers.filter((layer) => layer.isIn(saved));
    if (found.length !== saved.get(this.#layerCount.id)?.[0]) lost.push("one of its layers");
    for (const layer of found) if (!layer.continueFrom(saved)) lost.push(`a state that it plays in ${layer.name}`);
    return lost;
  }

  /** Sums the layers' root motion and foot IK. Each layer counts as far as it covers the root bone. */
  #gather(seconds: number): void {
    const { output } = this;
    clearTravel(output);
    for (let index = 0; index < this.layers.length; index++) {
      const { data, fader, weight } = this.layers[index];
      if (data.additive) continue;
      const masked = this.#rootWeights[index];
      const share = weight * (masked + (1 - masked) * this.parameters.amount(data.wholeBody ?? 0));
      let cover = 0;
      let footIk = 0;
      for (let k = 0; k < fader.count; k++) {
        const own = fader.share(k);
        cover += own * fader.at(k).cover;
        footIk += own * fader.at(k).footIk;
      }
      const hidden = seconds > 0 ? fader.coveredSeconds / seconds : 0;
      for (let k = 0; k < TRAVEL; k++) output[k] = output[k] * (1 - share * hidden) + share * fader.travel[k];
      output[TRAVEL] = output[TRAVEL] * (1 - share * cover) + share * footIk;
    }
  }
}

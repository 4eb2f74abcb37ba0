/** Says what a controller's parameters do, since their names may not. */

import type { Amount, ControllerData } from "../../../format/controller-data.js";
import { controllerData, liveFrame } from "./live.js";
import { clipsOf, planesOf, treesOf } from "./ranges.js";

export function usesOf(data: ControllerData, parameter: number): string[] {
  const drives = (amount: Amount | undefined): boolean => typeof amount === "object" && amount.parameter === parameter;
  const uses = data.layers.flatMap(({ name, weight, wholeBody, states, any }) => [
    drives(weight) && `the weight of ${name}`,
    drives(wholeBody) && `whether ${name} takes the whole body`,
    [...any, ...states.flatMap(({ transitions }) => transitions)].some(({ when }) =>
      when.some((condition) => condition.parameter === parameter),
    ) && `transitions in ${name}`,
    ...states.flatMap((state) => [
      treesOf(state.motion).some(({ by }) => by.includes(parameter)) && state.name,
      state.speedBy === parameter && `the rate of ${state.name}`,
      ...state.postures.map((posture) => drives(posture.weight) && posture.clip),
    ]),
  ]);
  return [...new Set(uses.filter((use) => use !== false))];
}

/** Explains why the character does not move as the pad says, when a masked layer has spread to the whole body. */
export function takeOverText(): string | undefined {
  const [data, frame] = [controllerData.value, liveFrame.value];
  if (!data || !frame) return undefined;
  const pad = planesOf(data)[0]?.by ?? [];
  if (!pad.some((index) => frame.parameters[index].wanted !== 0)) return undefined;
  for (const [index, { name, wholeBody, states }] of data.layers.entries()) {
    if (typeof wholeBody !== "object" || pad.includes(wholeBody.parameter)) continue;
    const { state, weight } = frame.layers[index];
    const { wanted } = frame.parameters[wholeBody.parameter];
    const isPlaying = weight > 0 && states.some((own) => own.name === state && clipsOf(own.motion).length > 0);
    if (isPlaying && (wanted - wholeBody.from) / (wholeBody.to - wholeBody.from) >= 1)
      return `The layer ${name} has the whole body, because ${data.parameters[wholeBody.parameter].name} is ${wanted}.`;
  }
  return undefined;
}

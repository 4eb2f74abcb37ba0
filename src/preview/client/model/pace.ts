/**
 * Many controllers have a speed beside the two parameters of their pad, which a game works out from those two. The
 * page does the same, until the viewer sets the speed by hand.
 */

import { batch, signal } from "@preact/signals";
import type { ControllerData } from "../../../format/controller-data.js";
import { controllerData, withSession } from "./live.js";
import { planesOf } from "./ranges.js";

const PACE_NAME = /^(move|movement|ground)?[_ -]?speed$/i;

export const paceFollowsPad = signal(true);

/** The parameter that holds the speed, and the two that it follows. */
export function paceOf(data: ControllerData): { index: number; pad: number[] } | undefined {
  const index = data.parameters.findIndex(({ name, type }) => type === "float" && PACE_NAME.test(name));
  const planes = planesOf(data);
  // A parameter that multiplies a state's rate would freeze that state in the middle of the pad.
  const isRate = data.layers.some(({ states }) => states.some(({ speedBy }) => speedBy === index));
  if (index < 0 || isRate || planes.length === 0 || planes.some(({ by }) => by.includes(index))) return undefined;
  return { index, pad: planes[0].by };
}

export function setParameters(data: ControllerData, values: readonly [index: number, value: number][]): void {
  const pace = paceOf(data);
  batch(() => {
    if (values.some(([index]) => index === pace?.index)) paceFollowsPad.value = false;
    withSession((session) => {
      for (const [index, value] of values) session.set(index, value);
    });
    if (values.some(([index]) => pace?.pad.includes(index))) catchUp();
  });
}

function catchUp(): void {
  const pace = controllerData.value && paceOf(controllerData.value);
  if (!pace || !paceFollowsPad.value) return;
  withSession((session) => {
    const { parameters } = session.frames[session.position];
    session.set(pace.index, Number(Math.hypot(...pace.pad.map((index) => parameters[index].wanted)).toFixed(2)));
  });
}

paceFollowsPad.subscribe(catchUp);

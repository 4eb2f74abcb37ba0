/**
 * A controller's parameters have no limits, so each control gets its range from how the controller uses the parameter.
 */

import type { Amount, ControllerData, MotionData, TreeData } from "../../../format/controller-data.js";

export interface Range {
  min: number;
  max: number;
}

const FASTEST = 2;

/** The range is wide enough to reach every motion, both ends of every amount, and both sides of every condition. */
export function rangeOf(data: ControllerData, parameter: number): Range {
  const { type, default: initial } = data.parameters[parameter];
  const values = [0, initial];
  const addLimit = (value: number, side: 1 | -1): void => {
    values.push(value, value + side * (type === "int" ? 1 : Math.abs(value) / 2 || 1));
  };
  for (const { by, points } of allTrees(data))
    if (by.includes(parameter)) values.push(...points.map((point) => point[by.indexOf(parameter)]));
  if (data.damageTiers?.parameter === parameter) for (const least of data.damageTiers.thresholds) addLimit(least, 1);
  for (const { weight, wholeBody, states, any } of data.layers) {
    const amounts: (Amount | undefined)[] = [weight, wholeBody];
    for (const amount of amounts.concat(states.flatMap(({ postures }) => postures.map((posture) => posture.weight))))
      if (typeof amount === "object" && amount.parameter === parameter) values.push(amount.from, amount.to);
    if (states.some(({ speedBy }) => speedBy === parameter)) values.push(FASTEST);
    const conditions = [...any, ...states.flatMap(({ transitions }) => transitions)].flatMap(({ when }) => when);
    for (const { is, value } of conditions.filter((condition) => condition.parameter === parameter)) {
      if (is === "==" || is === "!=") values.push(value);
      else addLimit(value, is === ">" || is === "<=" ? 1 : -1);
    }
  }
  const [min, max] = [Math.min(...values), Math.max(...values)];
  const range = { min, max: max > min ? max : min + 1 };
  return type === "int" ? { min: Math.floor(range.min), max: Math.ceil(range.max) } : range;
}

/** For each pair of parameters that controls a blend, the first blend that uses the pair. */
export function planesOf(data: ControllerData): TreeData[] {
  const planes = allTrees(data).filter(({ by }) => by.length === 2);
  return planes.filter((plane) => plane === planes.find(({ by }) => by.every((index) => plane.by.includes(index))));
}

export function clipsOf(motion: MotionData): string[] {
  if ("motions" in motion) return motion.motions.flatMap(clipsOf);
  return motion.clip === null ? [] : [motion.clip];
}

/** The motion's blend, and the blends inside that. */
export function treesOf(motion: MotionData): TreeData[] {
  return "motions" in motion ? [motion, ...motion.motions.flatMap(treesOf)] : [];
}

function allTrees({ layers }: ControllerData): TreeData[] {
  return layers.flatMap(({ states }) => states.flatMap(({ motion }) => treesOf(motion)));
}

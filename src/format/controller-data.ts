import type { BodyData } from "./body-data.js";

export { DAMAGE_TIERS, type DamageTier } from "./damage-tiers.js";

/** A controller as it is baked. Parameters and states are referred to by their index in their list. */
export interface ControllerData {
  parameters: ParameterData[];
  /** The bottom layer comes first. */
  layers: LayerData[];
  damageTiers?: DamageTiersData;
  body: BodyData;
}

export const PARAMETER_TYPES = ["float", "int", "bool", "trigger"] as const;

export interface ParameterData {
  name: string;
  type: (typeof PARAMETER_TYPES)[number];
  /** A bool is 0 or 1. */
  default: number;
  /** For a float: the time in which it goes 95% of the way to a new value. */
  smoothSeconds?: number;
  /** For a trigger: how long it waits to be used. If this is absent, the trigger waits until it is used. */
  bufferSeconds?: number;
}

export interface DamageTiersData {
  parameter: number;
  /** The minimum damage of each tier after the first. */
  thresholds: number[];
}

/** A weight: fixed, or going from 0 to 1 as a parameter goes from `from` to `to`. */
export type Amount = number | { parameter: number; from: number; to: number };

export interface LayerData {
  name: string;
  additive?: true;
  weight: Amount;
  mask?: string;
  /** How much the layer also applies to the bones that its mask leaves out. */
  wholeBody?: Amount;
  start: number;
  states: ControllerStateData[];
  /** Transitions from any state. They are tried before a state's own transitions. */
  any: TransitionData[];
  combos: ComboData[];
}

export interface ControllerStateData {
  name: string;
  motion: MotionData;
  /** The parameter that multiplies the state's speed. */
  speedBy?: number;
  /** Keep the state's clips in step by their sync markers, and not by their lengths alone. */
  syncsFeet?: true;
  /** Additive clips that play over the state's motion. */
  postures: { clip: string; weight: Amount }[];
  transitions: TransitionData[];
}

export type MotionData = ClipMotionData | TreeData;

export interface ClipMotionData {
  /** Null lets the layers below show. */
  clip: string | null;
  speed: number;
  footIk: number;
}

export const BLEND_KINDS = ["1d", "simpleDirectional", "freeformDirectional", "freeformCartesian"] as const;
export type BlendKind = (typeof BLEND_KINDS)[number];

export interface TreeData {
  /** `choice` plays the last motion whose point is at or below the parameter, or else the first. */
  blend: BlendKind | "choice";
  /** The one or two parameters that control the blend. */
  by: number[];
  /** Each motion's point, which has a value for each parameter. With one parameter, the points are in rising order. */
  points: number[][];
  motions: MotionData[];
}

export const COMPARISONS = ["==", "!=", "<", "<=", ">", ">="] as const;

export interface ConditionData {
  parameter: number;
  /** A trigger that is set counts as 1. */
  is: (typeof COMPARISONS)[number];
  value: number;
}

export const INTERRUPTERS = ["destination", "source", "both", "none"] as const;

/** How one state fades into another. */
export interface FadeData {
  /** In seconds. With `normalised`, it is a multiple of the length of the state that is being left. */
  duration: number;
  normalised?: true;
  inertial?: true;
  /** The new state starts as far through its cycle as the old one is. */
  keepPhase?: true;
  /** Which state's transitions may start while this fade is under way. */
  interruptedBy: (typeof INTERRUPTERS)[number];
}

export interface TransitionData extends FadeData {
  to: number;
  /** All of these conditions must hold. */
  when: ConditionData[];
  /** A multiple of the state's length, so 1 is the end of the state. */
  exitTime?: number;
}

export interface ComboData extends FadeData {
  /** The trigger parameter that starts each attack. */
  on: number;
  from: number[];
  chain: number[];
  /** The next attack may start once this window of the current attack has begun. */
  window: string;
  /** For each attack but the last: its cancels into the next attack, which replace `window`, or null if it has no cancels. */
  cancels?: (ComboCancelData[] | null)[];
  bufferSeconds: number;
  resetSeconds: number;
}

export interface ComboCancelData {
  /** In state frames, inclusive. */
  first: number;
  last: number;
  /** A bool parameter that must be set. */
  parameter?: number;
}

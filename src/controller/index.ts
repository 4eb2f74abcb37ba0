export type { BlendKind, DamageTier } from "../format/controller-data.js";
export { blendWeights } from "./blend-weights.js";
export type { Body } from "./body/body.js";
export { Combo, type ComboOptions } from "./combo.js";
export { Controller, type ControllerOptions, type Handle } from "./controller.js";
export { damageTier } from "./damage-tier.js";
export type { Layer } from "./machine/layer.js";
export { moveBy, type Place } from "./place.js";

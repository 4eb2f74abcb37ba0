export type { BodyData, TwoBoneData } from "../format/body-data.js";
export type { BlendKind, DamageTier } from "../format/controller-data.js";
export { blendWeights } from "./blend-weights.js";
export type { Body } from "./body/body.js";
export type { Connection, ConnectionStatus } from "./body/connection.js";
export { Feet, type Ground } from "./body/feet.js";
export { HitReaction, hitAngle } from "./body/hit-reaction.js";
export { Inertializer } from "./body/inertializer.js";
export { LookAt } from "./body/look-at.js";
export { Reach } from "./body/reach.js";
export type { Point } from "./body/space.js";
export { TwoBoneIk } from "./body/two-bone-ik.js";
export { Combo, type ComboOptions } from "./combo.js";
export { Controller, type ControllerOptions, type ParameterHandle } from "./controller.js";
export { damageTier } from "./damage-tier.js";
export type { Layer } from "./machine/layer.js";
export {
  type Actor,
  type ActorOptions,
  type CustomClip,
  Timeline,
  type TimelineClip,
  type TimelineOptions,
  type TimelineTrack,
} from "./timeline.js";

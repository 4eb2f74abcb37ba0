import type { ControllerSettings } from "../../../config/controller-schema.js";
import {
  type BodyData,
  type ConnectionData,
  type FeetData,
  type HitsData,
  type LookAtData,
  type ReachData,
  SIDES,
  type TwoBoneData,
} from "../../../format/body-data.js";
import { clipWindows } from "../../../format/clip-windows.js";
import type { LayerData } from "../../../format/controller-data.js";
import type { BodyRig } from "./bake-body-rig.js";
import { clipsOf } from "./bake-motion.js";
import type { Scope } from "./scope.js";

type Settings = Required<ControllerSettings>;

const STRENGTHS = { ineffective: 0.1, light: 0.5, normal: 1, hard: 1.3, dramatic: 1.6 };

/** Mistakes are reported to the scope, and a part that has a mistake may be left out. */
export function bakeBody(
  scope: Scope,
  { hits, feet, lookAt, reaches, connections }: ControllerSettings,
  rig: BodyRig,
  layers: readonly LayerData[],
): BodyData {
  if (!(hits || feet || lookAt || reaches || connections)) return {};
  const played = new Set(layers.flatMap(({ states }) => states.flatMap(({ motion }) => clipsOf(motion))));
  return {
    hits: hits && bakeHits(scope.at("hits"), rig, hits),
    feet: feet && bakeFeet(scope.at("feet"), rig, feet),
    lookAt: lookAt && bakeLookAt(scope.at("lookAt"), rig, lookAt),
    reaches:
      reaches &&
      Object.entries(reaches).flatMap(([name, reach]) => bakeReach(scope.at("reaches", name), rig, name, reach) ?? []),
    connections:
      connections &&
      Object.entries(connections).flatMap(
        ([name, connection]) => bakeConnection(scope.at("connections", name), rig, name, connection, played) ?? [],
      ),
  };
}

function bakeHits(scope: Scope, rig: BodyRig, hits: Settings["hits"]): HitsData {
  const { mask, attackSeconds = 0.08, decaySeconds = 0.45, pelvis = 1, strengths } = hits;
  const clips = SIDES.map((side) => {
    if (hits[side] === undefined) scope.refuse(`has no ${side}.`, "Name an additive clip for each of the four sides.");
    return (hits[side] && scope.at(side).clip(hits[side], "additive")) ?? "";
  });
  if (mask !== undefined) scope.at("mask").indexIn(Object.keys(scope.known.data.masks ?? {}), "mask", mask);
  const hips = pelvis < 1 ? rig.nodeOf(rig.part("hips", "hits.pelvis")) : undefined;
  return { clips, mask, attackSeconds, decaySeconds, pelvis, hips, strengths: { ...STRENGTHS, ...strengths } };
}

function bakeFeet(scope: Scope, rig: BodyRig, feet: Settings["feet"]): FeetData {
  const { maxStepMetres = 0.5, maxTiltDegrees = 30 } = feet;
  const hips = rig.part("hips", "feet");
  const legs = (["left", "right"] as const).flatMap((side) => {
    const own = scope.at(side);
    const limb = feet[side];
    const chain = limb === undefined ? rig.leg(hips, rig.part(`${side}Foot`, "feet")) : rig.limb(own, limb);
    if (!chain) return [];
    if (chain.length > 0 && rig.below(hips, chain[0]).length > 0) return rig.twoBones(own, chain) ?? [];
    own.refuse(
      "is not below the hips in the game skeleton.",
      "Set body.hips, or join it up with export.bones.parents.",
    );
    return [];
  });
  return { hips: rig.nodeOf(hips), legs, maxStepMetres, maxTiltDegrees };
}

function bakeLookAt(scope: Scope, rig: BodyRig, lookAt: Settings["lookAt"]): LookAtData {
  const { body = 0.3, eyes = [], head = eyes.length > 0 ? 0.7 : 1, maxDegrees = 80, seconds = 0.3 } = lookAt;
  const [hips, chest, skull] = (["hips", "chest", "head"] as const).map((part) => rig.part(part, "lookAt"));
  const neck = rig.below(chest, skull);
  if (neck.length === 0)
    scope.refuse("needs the head to be below the chest in the game skeleton.", "Set body.chest and body.head.");
  for (const [index, eye] of eyes.entries()) {
    if (rig.below(skull, rig.named(eye)).length === 0)
      scope.at("eyes", index).refuse(`names "${eye}", which the head does not carry.`, "Parent it to the head.");
  }
  // Each bone of a group turns by the same amount, so each takes a larger share of the turn that is left.
  const spread = (bones: number[], share: number): LookAtData["turns"] =>
    bones.map((bone, k) => ({ node: rig.nodeOf(bone), share: Math.min(1, share / (bones.length - k * share)) }));
  return {
    turns: [...spread(rig.below(hips, chest), body), ...spread(neck, head)],
    eyes: eyes.map((eye) => rig.nodeOf(rig.named(eye))),
    maxDegrees,
    seconds,
  };
}

function bakeReach(
  scope: Scope,
  rig: BodyRig,
  name: string,
  reach: Settings["reaches"][string],
): ReachData | undefined {
  const { range, beyond = "edge", seconds = 0.15 } = reach;
  const moved = bakeMoved(scope, rig, reach);
  return moved && { name, ...moved, range, beyond, seconds };
}

function bakeConnection(
  scope: Scope,
  rig: BodyRig,
  name: string,
  connection: Settings["connections"][string],
  played: ReadonlySet<string>,
): ConnectionData | undefined {
  const { window = "active", to, withinMetres = 0.3, side, sideDegrees = 60, seconds = 0.1 } = connection;
  if (side === undefined && connection.sideDegrees !== undefined)
    scope.at("sideDegrees").refuse("has no effect without a side.", "Give a side, or remove it.");
  const moved = bakeMoved(scope, rig, connection);
  const clip = scope.at("clip").clip(connection.clip, "plain");
  if (clip === undefined) return undefined;
  if (!played.has(clip)) scope.at("clip").refuse(`names "${clip}", which no state plays.`, "Add a state for it.");
  const found = clipWindows(scope.known.data, clip).find((other) => other.name === window);
  if (!found)
    scope.refuse(`needs the window "${window}", and ${clip} has none.`, "Add a pose marker for it, or name another.");
  if (!moved || !found) return undefined;
  const { first, last } = found;
  return { name, clip, first, last, ...moved, to: [to].flat(), withinMetres, side, sideDegrees, seconds };
}

function bakeMoved(
  scope: Scope,
  rig: BodyRig,
  names: { limb: string; socket?: string },
): { limb: TwoBoneData; socket: number } | undefined {
  const chain = rig.limb(scope.at("limb"), names.limb);
  const limb = chain && rig.twoBones(scope.at("limb"), chain);
  if (!limb) return undefined;
  return { limb, socket: names.socket === undefined ? limb.end : rig.socket(scope.at("socket"), names.socket, limb) };
}

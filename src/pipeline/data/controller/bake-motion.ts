import type { MotionFields } from "../../../config/controller-schema.js";
import { mirrorName } from "../../../config/controller-settings.js";
import { DAMAGE_TIERS, type MotionData, type TreeData } from "../../../format/controller-data.js";
import type { Scope } from "./scope.js";

/** What a blend passes down to its motions. */
interface Inherited {
  kind: "additive" | "plain";
  mirror: boolean;
  speed: number;
  footIk: number;
}

export function bakeMotion(scope: Scope, motion: string | MotionFields, kind: Inherited["kind"]): MotionData {
  return bake(scope, motion, { kind, mirror: false, speed: 1, footIk: 1 });
}

export function clipsOf(motion: MotionData): string[] {
  return "clip" in motion ? [motion.clip ?? []].flat() : motion.motions.flatMap(clipsOf);
}

function bake(scope: Scope, written: string | MotionFields, outer: Inherited): MotionData {
  const motion = typeof written === "string" ? { clip: written } : written;
  const { clip, blend, by, motions, tiers } = motion;
  const own = {
    kind: outer.kind,
    mirror: outer.mirror !== (motion.mirror ?? false),
    speed: outer.speed * (motion.speed ?? 1),
    footIk: Number(motion.footIk ?? outer.footIk),
  };
  const isBlend = (blend ?? by ?? motions) !== undefined;
  if ([clip !== undefined, isBlend, tiers !== undefined].filter(Boolean).length > 1)
    scope.refuse("has more than one of a clip, a blend and tiers.", "Keep one. A blend's motions can hold the others.");
  if (tiers) return bakeTiers(scope.at("tiers"), tiers, own);
  if (blend && by !== undefined && motions) return bakeBlend(scope, { blend, by, motions }, own);
  if (isBlend) scope.refuse("is part of a blend.", "Give it all of blend, by and motions.");
  const source = clip === undefined ? undefined : scope.at("clip").clip(clip, own.kind);
  const found = source !== undefined && own.mirror ? scope.at("mirror").clip(mirrorName(source), own.kind) : source;
  return { clip: found ?? null, speed: own.speed, footIk: own.footIk };
}

function bakeBlend(
  scope: Scope,
  { blend, by, motions }: Required<Pick<MotionFields, "blend" | "by" | "motions">>,
  inherited: Inherited,
): TreeData {
  const axes = blend === "1d" || blend === "choice" ? 1 : 2;
  const wanted = axes === 1 ? "one" : "two";
  if ([by].flat().length !== axes) scope.at("by").refuse(`does not fit a ${blend} blend.`, `Give ${wanted}.`);
  const placed = motions.map((motion, index) => {
    const own = scope.at("motions", index);
    const point = [motion.at].flat();
    const clash = motions.slice(0, index).findIndex(({ at }) => isSamePlace(blend, [at].flat(), point));
    if (point.length !== axes) own.at("at").refuse(`does not fit a ${blend} blend.`, `Give ${wanted}.`);
    else if (clash >= 0)
      own.at("at").refuse(`is in the same place or direction as motion ${clash}.`, "Move it, or use a freeform blend.");
    return { point, motion: bake(own, motion, inherited) };
  });
  if (axes === 1) placed.sort((a, b) => a.point[0] - b.point[0]);
  return {
    blend,
    by: [by].flat().map((name) => scope.at("by").parameter(name, "float", "int", "bool")),
    points: placed.map(({ point }) => point),
    motions: placed.map(({ motion }) => motion),
  };
}

function isSamePlace(blend: TreeData["blend"], [ax, ay = 0]: number[], [bx, by = 0]: number[]): boolean {
  return (ax === bx && ay === by) || (blend === "simpleDirectional" && ax * by === ay * bx && ax * bx + ay * by > 0);
}

function bakeTiers(scope: Scope, tiers: NonNullable<MotionFields["tiers"]>, inherited: Inherited): TreeData {
  const { parameter = 0, thresholds = [] } = scope.known.damageTiers ?? {};
  const given = DAMAGE_TIERS.flatMap((tier, index) => {
    const motion = tiers[tier];
    const least = index === 0 ? thresholds[0] - 1 : thresholds[index - 1];
    return motion === undefined ? [] : [{ point: [least], motion: bake(scope.at(tier), motion, inherited) }];
  });
  if (!scope.known.damageTiers) scope.refuse("needs the controller's damageTiers.", "Add them, with their thresholds.");
  if (given.length === 0) scope.refuse("is empty.", "Give a motion for at least one tier.");
  return {
    blend: "choice",
    by: [parameter],
    points: given.map(({ point }) => point),
    motions: given.map(({ motion }) => motion),
  };
}

/**
 * Tests boxes against each other in the world. With no yaw, it uses only arithmetic and square roots, which every
 * machine rounds alike.
 */

import type { Box } from "../format/state-boxes.js";

/** Where a character stands. A `Place` is one. */
export interface Stance {
  x: number;
  y: number;
  z: number;
  /** A turn about Y, in radians. Default: 0, which faces +Z. */
  yaw?: number;
  /** -1 turns the character half round, exactly. Default: 1. */
  facing?: number;
  /** Where it stood on the frame before, so that a sweep includes its own movement. Default: the same place. */
  last?: Omit<Stance, "last">;
}

type Capsule = Pick<Box, "from" | "to" | "radius">;
type Swept = Capsule & Partial<Pick<Box, "lastFrom" | "lastTo">>;

/** A sweep goes on by at least this far at a time, so it can miss only a graze of less than half as much. */
const LEAST_STEP_METRES = 0.001;

// Fractions are passed in arrays, because the engine allocates one that a call takes or returns.
const now = new Float64Array(6);
const before = new Float64Array(6);
const moving = new Float64Array(6);
const target = new Float64Array(6);
const gap = new Float64Array(1);

/** Whether a hitbox, swept from where it was on the frame before, touches another box as that box is now. */
export function overlaps(hitbox: Swept, attacker: Stance, other: Capsule, victim: Stance): boolean {
  toWorld(now, hitbox.from, hitbox.to, attacker, attacker);
  toWorld(before, hitbox.lastFrom ?? hitbox.from, hitbox.lastTo ?? hitbox.to, attacker.last ?? attacker, attacker);
  toWorld(target, other.from, other.to, victim, victim);
  let travel = 0;
  for (let end = 0; end < 6; end += 3) {
    const x = before[end] - now[end];
    const y = before[end + 1] - now[end + 1];
    const z = before[end + 2] - now[end + 2];
    travel = Math.max(travel, Math.sqrt(x * x + y * y + z * z));
  }
  // No point of the box moves faster than its ends, so it is safe to go back along the sweep by the gap that is left.
  for (let share = 0; ; ) {
    for (let k = 0; k < 6; k++) moving[k] = now[k] + (before[k] - now[k]) * share;
    measureGap();
    const clear = gap[0] - hitbox.radius - other.radius;
    if (clear <= 0) return true;
    if (!(clear <= travel * (1 - share))) return false;
    share = Math.min(1, share + Math.max(clear, LEAST_STEP_METRES) / travel);
  }
}

/**
 * The first hitbox that touches a hurtbox. `spent` lists the groups that have hit this victim since the state began, and
 * the names of such hitboxes that have no group.
 */
export function findHit<Hitbox extends Swept & Pick<Box, "name" | "group">>(
  hitboxes: readonly Hitbox[],
  attacker: Stance,
  hurtboxes: readonly Capsule[],
  victim: Stance,
  spent?: readonly string[],
): Hitbox | undefined {
  for (let k = 0; k < hitboxes.length; k++) {
    const hitbox = hitboxes[k];
    if (spent?.includes(hitbox.group ?? hitbox.name)) continue;
    for (let other = 0; other < hurtboxes.length; other++)
      if (overlaps(hitbox, attacker, hurtboxes[other], victim)) return hitbox;
  }
  return undefined;
}

/** A stance that does not say how it is turned is turned as `usual` is. */
function toWorld(
  out: Float64Array,
  from: readonly number[],
  to: readonly number[],
  stance: Stance,
  usual: Stance,
): void {
  // If one read meets stances both with and without a yaw, the engine allocates the number.
  const yaw = "yaw" in stance ? (stance.yaw ?? 0) : "yaw" in usual ? (usual.yaw ?? 0) : 0;
  const side = (stance.facing ?? usual.facing ?? 1) < 0 ? -1 : 1;
  if (!Number.isFinite(stance.x + stance.y + stance.z + yaw)) throw notFinite(stance);
  const sin = Math.sin(yaw) * side;
  const cos = Math.cos(yaw) * side;
  for (let end = 0; end < 6; end += 3) {
    const point = end === 0 ? from : to;
    out[end] = stance.x + (point[0] * cos + point[2] * sin);
    out[end + 1] = stance.y + point[1];
    out[end + 2] = stance.z + (point[2] * cos - point[0] * sin);
  }
}

function notFinite({ x, y, z, yaw = 0 }: Stance): RangeError {
  return new RangeError(`A stance must have finite numbers, not x ${x}, y ${y}, z ${z} and yaw ${yaw}.`);
}

/** Puts the least distance between the segments `moving` and `target` in `gap`. */
function measureGap(): void {
  // The products of the segments' directions, u and v, and of w, which runs from the target's start to the other's.
  let uu = 0;
  let uv = 0;
  let vv = 0;
  let uw = 0;
  let vw = 0;
  for (let k = 0; k < 3; k++) {
    const u = moving[k + 3] - moving[k];
    const v = target[k + 3] - target[k];
    const w = moving[k] - target[k];
    uu += u * u;
    uv += u * v;
    vv += v * v;
    uw += u * w;
    vw += v * w;
  }
  const skew = uu * vv - uv * uv;
  const onLine = skew > 0 ? Math.min(1, Math.max(0, (uv * vw - vv * uw) / skew)) : 0;
  const alongTarget = vv > 0 ? Math.min(1, Math.max(0, (uv * onLine + vw) / vv)) : 0;
  const alongMoving = uu > 0 ? Math.min(1, Math.max(0, (uv * alongTarget - uw) / uu)) : 0;
  let squared = 0;
  for (let k = 0; k < 3; k++) {
    const apart =
      moving[k] + (moving[k + 3] - moving[k]) * alongMoving - (target[k] + (target[k + 3] - target[k]) * alongTarget);
    squared += apart * apart;
  }
  gap[0] = Math.sqrt(squared);
}

import type { Knight, Orders } from "./knight.js";

export const PLANS = ["waits", "blocks", "fights"] as const;
export type Plan = (typeof PLANS)[number];

const ROUND_STEPS = 240;
const SWORD_METRES = 1.4;

/** It has no memory of its own, so a restored duel goes the same way. */
export function rivalOrders(plan: Plan, rival: Knight, hero: Knight, step: number): Orders {
  if (plan === "waits") return { x: 0, z: 0 };
  if (plan === "blocks") return { x: 0, z: 0, facesFoe: true, blocks: true };
  const [x, z] = [hero.place.x - rival.place.x, hero.place.z - rival.place.z];
  const metres = Math.hypot(x, z);
  if (metres > SWORD_METRES) return { x: x / metres, z: z / metres, facesFoe: true, runs: metres > 3 };
  // Three cuts, then a guard.
  const beat = step % ROUND_STEPS;
  const action = beat < 60 && beat % 20 === 0 ? "attack" : undefined;
  return { x: 0, z: 0, facesFoe: true, action, blocks: beat > ROUND_STEPS / 2 };
}

import { DAMAGE_TIERS, type DamageTier } from "../format/controller-data.js";

/** `thresholds` are the minimum damage for `light`, `normal`, `hard` and `dramatic`. */
export function damageTier(thresholds: readonly number[], damage: number): DamageTier {
  let tier = 0;
  while (tier < thresholds.length && damage >= thresholds[tier]) tier++;
  return DAMAGE_TIERS[tier];
}

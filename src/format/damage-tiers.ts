/** From the weakest blow to the strongest. */
export const DAMAGE_TIERS = ["ineffective", "light", "normal", "hard", "dramatic"] as const;
export type DamageTier = (typeof DAMAGE_TIERS)[number];

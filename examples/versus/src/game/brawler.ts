import type { Names } from "clipwright/runtime";

/** The `data` of a hitbox, whose shape `pipeline.config.ts` declares. A grab or a pummel has no launch. */
export interface Blow {
  damage: number;
  /** Degrees up from the way that the attacker faces. */
  angle?: number;
  /** Metres a second, for a victim with no damage. */
  speed?: number;
}

export interface Brawler extends Names {
  data: { hitbox: Blow };
}

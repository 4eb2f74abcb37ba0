import { Level } from "../../../format/preview-comparisons.js";

/** Blue is within the tolerance. The colour jumps there, so the edge of what is too far off shows as a line. */
export const HEAT_STOPS = [
  { level: Level.least, colour: "#2c4f9e" },
  { level: Level.tolerance, colour: "#6fb4e8" },
  { level: Level.tolerance + 1, colour: "#ffe95c" },
  { level: Level.tolerance + Level.perTenfold, colour: "#ff5a1f" },
  { level: Level.most, colour: "#d0008f" },
];

export const UNMEASURED_COLOUR = "#8a8d94";

import type { Inspected } from "../commands/inspect.js";
import { millimetres } from "../diagnostics/wording.js";
import { tableText } from "./text.js";

/** A table for each library's map, and one of how near the retargeted clips are to their sources. */
export function retargetText({ boneMaps, origins }: Inspected): string[] {
  const maps = boneMaps.map(({ file, bones }) =>
    tableText(
      [["Bone", `Follows, in ${file}`], ...bones.map(({ name, follows }) => [name, follows.join(" toward ")])],
      2,
    ),
  );
  const rows = [...origins].flatMap(([name, { fit }]) => {
    if (!fit) return [];
    const degrees = [fit.medianDegrees, fit.highDegrees].map((angle) => `${angle.toFixed(1)}°`);
    return [[name, ...degrees, fit.slide ? millimetres(fit.slide.metres) : ""]];
  });
  const heading = ["Retargeted clip", "Limbs off, median", "95th percentile", "Added slide"];
  return [...maps, ...(rows.length > 0 ? [tableText([heading, ...rows])] : [])];
}

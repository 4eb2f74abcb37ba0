import { type Diagnostic, warning } from "../../diagnostics/diagnostic.js";
import { count, list, quoted } from "../../diagnostics/wording.js";
import type { LodData } from "../../format/character-data.js";
import { LEEWAY } from "../../lod/share-out.js";
import type { StoredLods } from "./lod-steps.js";

export function lodFindings(
  shares: readonly number[],
  [full, ...levels]: readonly LodData[],
  meshes: StoredLods["meshes"],
): Diagnostic[] {
  return shares.flatMap((share, index) => {
    const [{ triangles }, wanted] = [levels[index], Math.ceil(full.triangles * share)];
    if (triangles <= wanted * LEEWAY) return [];
    const excessOf = (mesh: (typeof meshes)[number]): number => mesh.fewest - mesh.triangles * share;
    const stuck = meshes.filter((mesh) => excessOf(mesh) > 0).sort((a, b) => excessOf(b) - excessOf(a));
    const names = list(quoted(stuck.map(({ name }) => name)), 3);
    return warning(
      "lod-unreached",
      `Level ${index + 1} has ${count(triangles, "triangle")}, and its share of ${share} asks for ${count(wanted, "triangle")}. ${names} cannot go that low and keep ${stuck.length === 1 ? "its" : "their"} shape and seams.`,
      "Raise the share in export.lods, or use fewer UV seams, sharp edges and materials.",
    );
  });
}

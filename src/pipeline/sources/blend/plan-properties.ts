/** Chooses what is sampled besides the pose, out of all that any of a character's files animates. */

import type { LiveValue } from "../../../blender/jobs.js";
import type { RigProperty } from "../../../clip/properties.js";
import { nodeNamed, type RigNode } from "../../../clip/rig.js";
import { warning } from "../../../diagnostics/diagnostic.js";
import { compareText, suggest } from "../../../diagnostics/wording.js";
import { matchesAny } from "../../../spec/wildcards.js";
import type { Chooser } from "../common/source-request.js";
import type { BlendSource, BlendSources } from "./open-sources.js";

type Named = Pick<LiveValue, "holder" | "name">;

/** `glow` for a custom property of the rig itself, and `head.glow` for one of a bone or another object. */
export function curveName({ holder, name }: Named): string {
  return holder === "" ? name : `${holder}.${name}`;
}

export function isChosenCurve(value: Named, patterns: readonly string[]): boolean {
  return matchesAny(curveName(value), patterns) || matchesAny(value.name, patterns);
}

export function valueKey({ kind, holder, name }: LiveValue): string {
  return JSON.stringify([kind, holder, name]);
}

function isOfBox({ holder }: LiveValue, { inspection }: BlendSource): boolean {
  return inspection.objects.some(({ name, box }) => box && name === holder);
}

export function chooseValues(chooser: Chooser, { all, model }: BlendSources): LiveValue[] {
  const { curves, materials } = chooser.settings.export;
  const byKey = new Map(all.flatMap(({ inspection }) => inspection.values).map((value) => [valueKey(value), value]));
  const values = [...byKey].sort(([a], [b]) => compareText(a, b)).map(([, value]) => value);
  const custom = values.filter((value) => value.kind === "custom" && !isOfBox(value, model));
  for (const pattern of curves.filter((each) => !each.includes("*"))) {
    if (custom.some((value) => isChosenCurve(value, [pattern]))) continue;
    const message = `export.curves has "${pattern}", but no custom property of that name is keyed or driven.`;
    chooser.findings.push(warning("unknown-name", message, suggest(pattern, custom.map(curveName))));
  }
  return values.filter((value) =>
    value.kind === "custom"
      ? isOfBox(value, model) || isChosenCurve(value, curves)
      : materials || value.kind !== "material",
  );
}

/** A custom property with several numbers gives a curve for each. */
export function propertiesOf(
  values: readonly LiveValue[],
  nodes: readonly RigNode[],
  model: BlendSource,
): RigProperty[] {
  return values.flatMap((value): RigProperty[] => {
    const { kind, holder, name, width } = value;
    if (kind === "material") return [{ kind, holder, width, pointer: name }];
    if (isOfBox(value, model)) return [{ kind: "box", holder, width, part: kind, name }];
    if (kind === "visibility") return [{ kind, holder, width, skinnedTo: [] }];
    return Array.from({ length: width }, (_, index) => ({
      kind: "curve",
      holder: curveName(value) + (width > 1 ? `[${index}]` : ""),
      width: 1,
      node: nodeNamed(nodes, holder),
    }));
  });
}

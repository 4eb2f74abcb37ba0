import type { Chooser } from "../common/source-request.js";
import type { FoundClip } from "./found-clip.js";

type Unkeyed = Chooser["settings"]["unkeyed"];

/** Values for the channels that have no safe default, and that other clips key but this clip does not. */
export function heldValues(unkeyed: Unkeyed, found: Pick<FoundClip, "source" | "parts">): Record<string, number> {
  const keyed = new Set(found.parts.flatMap(({ part }) => part.keysHeld));
  const labels = Object.keys(found.source.inspection.savedValues).filter((label) => !keyed.has(label));
  return Object.fromEntries(
    labels.map((label) => [label, Number(pinnedValue(unkeyed, label) ?? found.source.inspection.savedValues[label])]),
  );
}

/** The value that the `unkeyed` setting gives a channel. The setting may leave out the object's name, or the index. */
export function pinnedValue(unkeyed: Unkeyed, label: string): number | boolean | undefined {
  const spellings = [label, label.slice(label.indexOf(": ") + 2)].flatMap((text) => [text, withoutIndex(text)]);
  return spellings
    .map((text) => (Object.hasOwn(unkeyed, text) ? unkeyed[text] : undefined))
    .find((value) => value !== undefined);
}

export function withoutIndex(label: string): string {
  return label.replace(/\[\d+\]$/, "");
}

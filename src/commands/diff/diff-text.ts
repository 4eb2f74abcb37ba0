import { markdownTable, markdownText, sizeText } from "../../diagnostics/display.js";
import { count, list, millimetres } from "../../diagnostics/wording.js";
import type { CancelData } from "../../format/combat-data.js";
import type { CharacterDiff, DataChange } from "./diff-outputs.js";

export function diffMarkdown(character: CharacterDiff, mostRows = Infinity): string {
  const rows = diffRows(character);
  return [
    `### ${markdownText(diffHeading(character))}`,
    ...(rows.length > 0 ? [markdownTable(["Change", "What", "How"], rows.slice(0, mostRows))] : []),
    ...(rows.length > mostRows ? [`And ${count(rows.length - mostRows, "more change")}.`] : []),
  ].join("\n\n");
}

export function diffHeading({ character, change, bytes, clipsAdded, clipsRemoved }: CharacterDiff): string {
  if (change !== "changed")
    return `${character}: ${change}, ${count(clipsAdded.length + clipsRemoved.length, "clip")}, ${sizeText(bytes.old + bytes.new)}`;
  const grown = bytes.new - bytes.old;
  return `${character}: ${sizeText(bytes.old)} → ${sizeText(bytes.new)} (${grown < 0 ? "−" : "+"}${count(Math.abs(grown), "byte")})`;
}

export function diffRows({
  change,
  clipsAdded,
  clipsRemoved,
  clipsMoved,
  tracksChanged = [],
  balance = [],
  frameData,
}: CharacterDiff): string[][] {
  if (change !== "changed") return [];
  return [
    ...balance.map(({ state, text }) => ["balance", state, text]),
    ...clipsAdded.map((clip) => ["added", clip, ""]),
    ...clipsRemoved.map((clip) => ["removed", clip, ""]),
    ...clipsMoved.map(({ clip, distanceMm, bone, frame }) => [
      "moved",
      clip,
      `${millimetres(distanceMm / 1000)}, ${bone} on frame ${frame}`,
    ]),
    ...tracksChanged.map(({ clip, track, frame, old, new: now }) => [
      "changed",
      clip,
      `${track} on frame ${frame}: ${valueText(old)} → ${valueText(now)}`,
    ]),
    ...frameData.map((item) => wardrobeRow(item) ?? ["changed", item.path.join("."), changeText(item)]),
  ];
}

/** For a costume or a palette that only one side has. */
function wardrobeRow({ path: [kind, name], old, new: now }: DataChange): string[] | undefined {
  if ((kind !== "costumes" && kind !== "palettes") || (old !== null && now !== null)) return undefined;
  const meshes = old ?? now;
  return [
    old === null ? "added" : "removed",
    `${kind.slice(0, -1)} ${name}`,
    Array.isArray(meshes) ? list(meshes) : "",
  ];
}

function changeText({ path, old, new: now }: DataChange): string {
  if (path[0] === "states" && path[2] === "data") return `${JSON.stringify(old)} → ${JSON.stringify(now)}`;
  if (path.join() !== "joints" || !Array.isArray(old) || !Array.isArray(now))
    return `${valueText(old)} → ${valueText(now)}`;
  const marked = [
    ...now.filter((name) => !old.includes(name)).map((name) => `+${name}`),
    ...old.filter((name) => !now.includes(name)).map((name) => `−${name}`),
  ];
  return list(marked, 12) || "in another order";
}

/** Writes windows and events as a designer would say them, and other values as JSON. */
function valueText(value: unknown): string {
  if (value === null || (Array.isArray(value) && value.length === 0)) return "none";
  if (Array.isArray(value)) return value.map(valueText).join(", ");
  if (typeof value !== "object") return String(value);
  if ("into" in value) {
    const { first, last, into, when } = value as CancelData;
    return `${first}–${last} into ${into.join(" or ")}${when ? ` when ${when}` : ""}`;
  }
  return "play" in value || "data" in value
    ? JSON.stringify(value)
    : Object.values(value)
        .flat()
        .join(" ")
        .replace(/ (\d+) (\d+)/, " $1–$2");
}

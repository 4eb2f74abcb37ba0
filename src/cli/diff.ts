import colors from "picocolors";
import { type CharacterDiff, type DataChange, diffOutputs } from "../build/diff/diff-outputs.js";
import { count, list, millimetres } from "../diagnostics/wording.js";
import { printable, sizeText } from "./text.js";

export async function diff(before: string, after: string, format: "text" | "markdown" | "json"): Promise<void> {
  const characters = await diffOutputs(before, after);
  if (format === "json") console.log(JSON.stringify({ characters }, null, 2));
  else console.log(characters.map(format === "text" ? plainText : markdown).join("\n\n") || "No differences.");
}

function plainText(character: CharacterDiff): string {
  return [
    colors.bold(printable(heading(character))),
    ...rows(character).map(([kind, what, how]) => printable(`  ${kind.padEnd(8)} ${what}${how && `: ${how}`}`)),
  ].join("\n");
}

function markdown(character: CharacterDiff): string {
  // Names stay text: nothing in one may open a tag, a link or a cell.
  const escaped = (text: string): string =>
    printable(text)
      .replace(/[\\`*_[\]<>|&#!~]/g, "\\$&")
      .replaceAll("\n", " ");
  const body = rows(character).map((row) => `| ${row.map(escaped).join(" | ")} |`);
  return [
    `### ${escaped(heading(character))}`,
    ...(body.length > 0 ? ["", "| Change | What | How |", "| --- | --- | --- |", ...body] : []),
  ].join("\n");
}

function heading({ character, change, bytes, clipsAdded, clipsRemoved }: CharacterDiff): string {
  if (change !== "changed")
    return `${character}: ${change}, ${count(clipsAdded.length + clipsRemoved.length, "clip")}, ${sizeText(bytes.old + bytes.new)}`;
  const grown = bytes.new - bytes.old;
  return `${character}: ${sizeText(bytes.old)} → ${sizeText(bytes.new)} (${grown < 0 ? "−" : "+"}${count(Math.abs(grown), "byte")})`;
}

function rows({ change, clipsAdded, clipsRemoved, clipsMoved, frameData }: CharacterDiff): string[][] {
  if (change !== "changed") return [];
  return [
    ...clipsAdded.map((clip) => ["added", clip, ""]),
    ...clipsRemoved.map((clip) => ["removed", clip, ""]),
    ...clipsMoved.map(({ clip, distanceMm, bone, frame }) => [
      "moved",
      clip,
      `${millimetres(distanceMm / 1000)}, ${bone} on frame ${frame}`,
    ]),
    ...frameData.map((item) => ["changed", item.path.join("."), changeText(item)]),
  ];
}

function changeText({ path, old, new: now }: DataChange): string {
  if (path.join() !== "joints" || !Array.isArray(old) || !Array.isArray(now))
    return `${valueText(old)} → ${valueText(now)}`;
  const marked = [
    ...now.filter((name) => !old.includes(name)).map((name) => `+${name}`),
    ...old.filter((name) => !now.includes(name)).map((name) => `−${name}`),
  ];
  return list(marked, 12) || "in another order";
}

/** Windows and events as a designer says them, and the rest as JSON. */
function valueText(value: unknown): string {
  if (value === null || (Array.isArray(value) && value.length === 0)) return "none";
  if (Array.isArray(value)) return value.map(valueText).join(", ");
  if (typeof value !== "object") return String(value);
  return "play" in value
    ? JSON.stringify(value)
    : Object.values(value)
        .flat()
        .join(" ")
        .replace(/ (\d+) (\d+)/, " $1–$2");
}

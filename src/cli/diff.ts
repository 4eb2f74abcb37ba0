import colors from "picocolors";
import { type CharacterDiff, diffOutputs } from "../build/diff/diff-outputs.js";
import { diffHeading, diffMarkdown, diffRows } from "../build/diff/diff-text.js";
import { jsonText, printable } from "../diagnostics/display.js";

export async function diff(before: string, after: string, format: "text" | "markdown" | "json"): Promise<void> {
  const characters = await diffOutputs(before, after);
  if (format === "json") console.log(jsonText({ characters }, 2));
  else
    console.log(
      characters.map((item) => (format === "text" ? plainText(item) : diffMarkdown(item))).join("\n\n") ||
        "No differences.",
    );
}

function plainText(character: CharacterDiff): string {
  return [
    colors.bold(printable(diffHeading(character))),
    ...diffRows(character).map(([kind, what, how]) => printable(`  ${kind.padEnd(8)} ${what}${how && `: ${how}`}`)),
  ].join("\n");
}

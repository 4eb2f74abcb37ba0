import { type CharacterDiff, diffOutputs } from "../commands/diff/diff-outputs.js";
import { diffHeading, diffMarkdown, diffRows } from "../commands/diff/diff-text.js";
import { jsonText, printable } from "../diagnostics/display.js";
import { failure } from "../diagnostics/failure.js";
import { foldersFor, tooManyMatches } from "../pipeline/sources/discovery/wildcards.js";
import { colors } from "./colors.js";

export async function diff(names: readonly string[], format: "text" | "markdown" | "json"): Promise<void> {
  const characters = await diffOutputs(...twoFolders(names));
  if (format === "json") console.log(jsonText({ characters }, 2));
  else
    console.log(
      characters.map((item) => (format === "text" ? plainText(item) : diffMarkdown(item))).join("\n\n") ||
        "No differences.",
    );
}

/** A single pattern may match both folders. */
function twoFolders(names: readonly string[]): [before: string, after: string] {
  const folders = names.flatMap((name) => foldersFor(".", name));
  if (folders.length === 2) return [folders[0], folders[1]];
  const typed = names.join(" ");
  if (folders.length > 2) throw tooManyMatches(typed, folders, "two output folders");
  throw failure("usage", "ambiguous-path", `${typed} is not two folders.`, "Name an output folder, and a later one.");
}

function plainText(character: CharacterDiff): string {
  return [
    colors.bold(printable(diffHeading(character))),
    ...diffRows(character).map(([kind, what, how]) =>
      printable(`  ${kind.padEnd(8)} ${kind === "balance" ? how : `${what}${how && `: ${how}`}`}`),
    ),
  ].join("\n");
}

import { resolve } from "node:path";
import type { Listener } from "../build/events.js";
import { displayPath } from "../config/paths.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { placeText, printable, printableLines } from "../diagnostics/display.js";

const COMMANDS = { error: "error", warning: "warning", note: "notice" };

/** Findings as GitHub Actions annotations, and the rest as plain text. `root` is what their files are relative to. */
export function githubReporter(root: string, rest: Listener): Listener {
  return (event) => {
    if (event.event !== "diagnostic") {
      // The text reporter would count no findings in its verdict.
      if (event.event !== "checked") rest(event);
    } else if (!event.baselined) {
      process.stdout.write(`${annotation(event, root)}\n`);
    }
  };
}

function annotation(diagnostic: Diagnostic, root: string): string {
  const { severity, code, file, line, message, fix } = diagnostic;
  // GitHub wants paths from the top of the repository, which the project may be below.
  const path = file && displayPath(process.env.GITHUB_WORKSPACE ?? resolve("."), resolve(root, file));
  const properties = Object.entries({ file: path, line, title: `${code}: ${placeText(diagnostic)}` }).filter(
    ([, value]) => value !== undefined,
  );
  const settings = properties.map(([name, value]) => `${name}=${escaped(String(value), /[%\n:,]/g)}`).join(",");
  return `::${COMMANDS[severity]} ${settings}::${escaped(`${heading(diagnostic)}\n${message}\n${fix}`, /[%\n]/g)}`;
}

/** GitHub keeps ten annotations of a level for each step. Its log has them all, but without their title or file. */
function heading(diagnostic: Diagnostic): string {
  const { code, character, clip, file } = diagnostic;
  // Outside a clip, a place names the file in the character's stead.
  const place = [!clip && file && character, placeText(diagnostic)].filter(Boolean).join(", ");
  return printable(place ? `${code}: ${place}` : code);
}

function escaped(text: string, special: RegExp): string {
  return printableLines(text)
    .join("\n")
    .replace(special, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`);
}

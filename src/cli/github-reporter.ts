import { resolve } from "node:path";
import { displayPath } from "../config/paths.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { placeText, printable, printableLines } from "../diagnostics/display.js";
import type { Listener } from "../session/events.js";

const COMMANDS = { error: "error", warning: "warning", note: "notice" };

/**
 * Prints findings as GitHub Actions annotations, and passes other events to `rest`. Findings' files are relative to
 * `root`.
 */
export function githubReporter(root: string, rest: Listener): Listener {
  return (event) => {
    if (event.event !== "diagnostic") {
      // The text reporter gets no findings here, so its verdict would wrongly count zero.
      if (event.event !== "checked") rest(event);
    } else if (!event.baselined) {
      process.stdout.write(`${annotation(event, root)}\n`);
    }
  };
}

function annotation(diagnostic: Diagnostic, root: string): string {
  const { severity, code, file, line, message, fix } = diagnostic;
  // GitHub needs paths relative to the top of the repository, and the project may be in a subfolder.
  const path = file && displayPath(process.env.GITHUB_WORKSPACE ?? resolve("."), resolve(root, file));
  const properties = Object.entries({ file: path, line, title: `${code}: ${placeText(diagnostic)}` }).filter(
    ([, value]) => value !== undefined,
  );
  const settings = properties.map(([name, value]) => `${name}=${escaped(String(value), /[%\n:,]/g)}`).join(",");
  return `::${COMMANDS[severity]} ${settings}::${escaped(`${heading(diagnostic)}\n${message}\n${fix}`, /[%\n]/g)}`;
}

/**
 * Repeats the code and place in the message. GitHub keeps only ten annotations per level for each step. Its log shows
 * them all, but without their title or file.
 */
function heading(diagnostic: Diagnostic): string {
  const { code, character, clip, file } = diagnostic;
  // For a finding with a file and no clip, `placeText` leaves the character out, so it is added here.
  const place = [!clip && file && character, placeText(diagnostic)].filter(Boolean).join(", ");
  return printable(place ? `${code}: ${place}` : code);
}

function escaped(text: string, special: RegExp): string {
  return printableLines(text)
    .join("\n")
    .replace(special, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`);
}

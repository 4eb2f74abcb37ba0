import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { jsonText, printable, sizeText, timeText } from "../diagnostics/display.js";
import { compareText, count, millimetres } from "../diagnostics/wording.js";
import type { BuildEvent, BuiltEvent, ClipDistance, FailedEvent, Listener } from "../session/events.js";
import { colors } from "./colors.js";
import type { Screen } from "./screen.js";
import { diagnosticsText, tableText } from "./text.js";

export const jsonReporter: Listener = (event) => {
  if (event.event !== "progress") printJson(event);
};

export function printJson(line: object): void {
  process.stdout.write(`${jsonText(line)}\n`);
}

/** Shows the events that look the same in every command. */
export function showCommon(screen: Screen, event: BuildEvent): void {
  if (event.event === "progress") screen.progress(event.character, event);
  if (event.event === "built" || event.event === "failed" || event.event === "verified" || event.event === "checked")
    screen.progress(event.character, undefined);
  if (event.event === "removed")
    screen.print(`${colors.dim("removed")}  ${printable(event.character)}: it is not in the characters folder`);
  if (event.event === "explain") {
    const what = event.subject ? `${event.kind} of ${event.subject}` : event.kind;
    screen.print(colors.dim(printable(`${event.character}: made ${what}, because ${event.reason}`)));
  }
}

export function failedText({ character, stale }: FailedEvent): string {
  return `${colors.red("failed")}  ${printable(character)}${stale ? ": its last good bundle stays, marked stale" : ""}`;
}

/** Prints each character's findings and result as it finishes, then a table of all the characters. */
export function buildReporter(screen: Screen): Listener {
  const ended: (BuiltEvent | FailedEvent)[] = [];
  const findings: Diagnostic[] = [];
  return (event) => {
    showCommon(screen, event);
    const verdict = event.event === "checked" ? checkedText(event.character, event.passed, findings) : undefined;
    if (event.event === "diagnostic") findings.push(event);
    else for (const text of diagnosticsText(findings.splice(0))) screen.print(`${text}\n`);
    if (verdict) screen.print(verdict);
    // A shard's share may be empty, and a log with nothing in it looks like a crash.
    if (event.event === "started" && event.characters.length === 0) screen.print("There are no characters to work on.");
    if (event.event === "built" || event.event === "failed") ended.push(event);
    if (event.event === "failed") screen.print(failedText(event));
    if (event.event === "built") {
      screen.print(
        `${colors.green("built")}  ${printable(event.character)}: ${count(event.sampled, "clip")} sampled, ${event.cached} cached`,
      );
    }
    if (event.event === "verified") screen.print(`${distancesText(event.character, event.clips)}\n`);
    if (event.event === "finished" && ended.length > 0) {
      const rows = ended.sort((a, b) => compareText(a.character, b.character)).map(rowOf);
      screen.print(`\n${tableText([["Character", "Clips", "Fallbacks", "Missing", "Size", "Time"], ...rows])}`);
    }
  };
}

function checkedText(character: string, passed: boolean, findings: readonly Diagnostic[]): string {
  const fresh = findings.filter(({ baselined }) => !baselined);
  const counts = ["error", "warning", "note"].map((level) =>
    count(fresh.filter(({ severity }) => severity === level).length, level),
  );
  const known = findings.length > fresh.length ? `, and ${findings.length - fresh.length} in the baseline` : "";
  return `${passed ? colors.green("passed") : colors.red("failed")}  ${printable(character)}: ${counts.join(", ")}${known}`;
}

function distancesText(character: string, clips: readonly ClipDistance[]): string {
  const rows = clips.map(({ clip, bone, causes, frame, distanceMm }) => [
    clip,
    bone,
    causes.join(", "),
    String(frame),
    millimetres(distanceMm / 1000),
  ]);
  return tableText([[character, "Bone", "Likely cause", "Frame", "From Blender"], ...rows], 3);
}

function rowOf(event: BuiltEvent | FailedEvent): string[] {
  const figures =
    event.event === "built"
      ? [event.clips, event.fallbacks, event.missing, sizeText(event.bytes)]
      : ["failed", "", "", ""];
  return [event.character, ...figures.map(String), timeText(event.ms)];
}

import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { placeText, printable, timeText } from "../diagnostics/display.js";
import { count, list } from "../diagnostics/wording.js";
import type { BuiltEvent, Listener } from "../session/events.js";
import { colors } from "./colors.js";
import { failedText, showCommon } from "./reporters.js";
import type { Screen } from "./screen.js";
import { clockText, diagnosticsText } from "./text.js";

const MOST_CLIPS_NAMED = 3;

/** One line for each save, then the findings that are new and those that are gone. */
export function watchReporter(screen: Screen): Listener {
  const known = new Map<string, Diagnostic[]>();
  let incoming: Diagnostic[] = [];
  const show = (diagnostics: readonly Diagnostic[]): void => {
    for (const text of diagnosticsText(diagnostics)) screen.print(text);
  };

  return (event) => {
    showCommon(screen, event);
    if (event.event === "started" && event.characters.length === 0)
      screen.print("There are no characters yet. Save a .blend file in the characters folder.");
    if (event.event === "watching") screen.print(colors.dim("Watching for saves. Press Ctrl+C to stop."));
    if (event.event === "removed") known.delete(event.character);
    if (event.event === "diagnostic") event.character === undefined ? show([event]) : incoming.push(event);
    if (event.event !== "built" && event.event !== "failed") return;

    const before = known.get(event.character) ?? [];
    const incomingKeys = new Set(incoming.map(keyOf));
    // A failed build may stop before it reaches a warning, so a missing warning may not have been fixed.
    const unreached =
      event.event === "failed"
        ? before.filter((item) => item.severity !== "error" && !incomingKeys.has(keyOf(item)))
        : [];
    const now = [...incoming, ...unreached];
    const line =
      event.event === "built"
        ? `${colors.green("built")}  ${printable(`${event.character}: ${changesText(event)}${event.draft ? " (draft)" : ""}`)}`
        : failedText(event);
    screen.print(`${clockText()}  ${line}  ${colors.dim(timeText(event.ms))}`);
    const said = new Set(before.map((item) => keyOf(item) + item.message));
    show(incoming.filter((item) => item.severity === "error" || !said.has(keyOf(item) + item.message)));
    const nowKeys = new Set(now.map(keyOf));
    for (const cleared of before.filter((item) => !nowKeys.has(keyOf(item)) && !ABOUT_ONE_SAVE.includes(item.code))) {
      screen.print(`${colors.green("cleared")}  ${printable(placeText(cleared))}  ${colors.dim(cleared.code)}`);
    }
    known.set(event.character, now);
    incoming = [];
  };
}

/** These codes report a change in one save. When they disappear, it does not mean that anything was fixed. */
const ABOUT_ONE_SAVE = ["clip-disappeared", "joints-changed"];

/** A finding whose figures have changed is still the same finding. */
function keyOf({ code, clip, file }: Diagnostic): string {
  return JSON.stringify([code, clip, file]);
}

function changesText({ changed, clips }: BuiltEvent): string {
  const sampled = changed.clips.length > MOST_CLIPS_NAMED ? [count(changed.clips.length, "clip")] : changed.clips;
  const made = [...(changed.model ? ["model"] : []), ...sampled];
  if (made.length > 0) return list(made);
  if (changed.bundle) return `${count(clips, "clip")} from the cache`;
  return changed.data ? "frame data" : "no change";
}

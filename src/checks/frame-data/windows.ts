import { count, list } from "../../diagnostics/wording.js";
import type { WindowData } from "../../format/character-data.js";
import { ACTIVE } from "../../format/state-windows.js";
import { specWindows } from "../../spec/timing.js";
import type { FrameDataCheck } from "./subject.js";

export const windowPastClip: FrameDataCheck = {
  code: "window-past-clip",
  severity: "warning",
  *run({ state, data, clip }) {
    if (data.play === "stretch" || data.play === "loop") return;
    // The spec's own windows set the state's length, which `clip-length` checks.
    const checked = (data.windows ?? []).filter(({ flags }) => state.own.windows || flags?.includes("conditional"));
    const past = checked.find((window) => (window.clipLast ?? window.last) > clip.frames);
    const place = { frame: clip.frames, allowed: clip.frames, unit: "frames" };
    if (past) {
      const measured = checked.at(-1)?.clipLast ?? checked.at(-1)?.last;
      const message = `Its windows run to frame ${measured}, from ${past.name} on, but it has only ${count(clip.frames, "frame")}.`;
      yield { ...place, measured, message, fix: "Make the clip longer, or the windows shorter." };
    } else if (data.iasa !== undefined && data.iasa > Math.max(clip.frames, data.frames ?? 0) + 1) {
      const message = `Its IASA is on frame ${data.iasa}, but it has only ${count(clip.frames, "frame")}.`;
      yield { ...place, measured: data.iasa, message, fix: "Make the clip longer." };
    }
  },
};

export const earlyIasa: FrameDataCheck = {
  code: "window-overlap",
  severity: "warning",
  *run({ data: { iasa, windows } }) {
    const hit = windows?.findLast(({ name }) => name === ACTIVE);
    if (iasa === undefined || !hit || iasa > hit.last) return;
    const message = `Its IASA is on frame ${iasa}, so it can be interrupted before its active frames end on ${hit.last}.`;
    yield {
      message,
      fix: "Move the IASA into the recovery.",
      frame: iasa,
      measured: iasa,
      allowed: hit.last + 1,
      unit: "frames",
    };
  },
};

/**
 * Warns when settings change frame data that the spec fixes. The settings still win, so that a change can be tried out.
 */
export const fixedFrameData: FrameDataCheck = {
  code: "fixed-frame-data",
  severity: "warning",
  *run({ state: { name, spec, own }, data }) {
    const fix = "Take the setting out of character.yaml.";
    const fixed = specWindows(spec);
    const used = (data.windows ?? []).filter(({ flags }) => !flags?.includes("conditional"));
    const differing = fixed.findIndex((window, index) => describe(window) !== describe(used[index]));
    if (spec.defaultWindows && differing < 0) {
      yield {
        message: `${name} is to have frame data of its own on this character, but has the usual.`,
        fix: "Give it windows, as markers or in character.yaml.",
      };
    } else if (!spec.defaultWindows && (differing >= 0 || (fixed.length > 0 && used.length > fixed.length))) {
      const [wanted, actual] = [fixed.at(differing), used.at(differing)];
      const message = `${name}'s windows are fixed as ${list(fixed.map(describe))}, but its settings say ${list(used.map(describe))}.`;
      yield { message, fix, frame: wanted?.first, measured: actual?.last, allowed: wanted?.last, unit: "frames" };
    }

    const lockedUntil =
      spec.defaultWindows || (spec.play !== "tail" && spec.play !== "exact")
        ? undefined
        : (spec.frames ?? fixed.at(-1)?.last);
    const actionable = spec.actionable ?? spec.iasa ?? (lockedUntil && lockedUntil + 1);
    const numbers = [
      { what: "actionable frame", allowed: actionable, measured: own.actionable ?? own.iasa },
      { what: "length", allowed: spec.framesFrom ? undefined : spec.frames, measured: own.frames },
    ];
    for (const { what, allowed, measured } of numbers) {
      if (allowed === undefined || measured === undefined || allowed === measured) continue;
      yield {
        message: `${name}'s ${what} is fixed at ${allowed}, but its settings say ${measured}.`,
        fix,
        frame: measured,
        measured,
        allowed,
        unit: "frames",
      };
    }

    const lost = (spec.flags ?? []).filter((flag) => !data.flags?.includes(flag));
    if (lost.length > 0)
      yield {
        message: `${name} must have the flag ${list(lost)}.`,
        fix: "Add it to the state's flags in character.yaml.",
      };
    const { flagUntil } = spec;
    if (flagUntil && !used.some((window) => window.name === flagUntil.window)) {
      yield {
        message: `${name} is ${flagUntil.flag} until its ${flagUntil.window} window ends, but it has no such window.`,
        fix: "Give it windows, as markers or in character.yaml.",
      };
    }
  },
};

function describe(window: WindowData | undefined): string {
  return window
    ? `${window.name} ${window.last - window.first + 1}${window.flags?.length ? ` (${window.flags.join(", ")})` : ""}`
    : "";
}

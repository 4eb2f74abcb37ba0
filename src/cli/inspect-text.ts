import type { ClipOrigin, Inspected } from "../commands/inspect.js";
import { printable } from "../diagnostics/display.js";
import { count, list } from "../diagnostics/wording.js";
import type { CharacterData } from "../format/character-data.js";
import { coverageOf } from "../format/coverage.js";
import { playedState, Timing } from "../format/timing.js";
import { colors } from "./colors.js";
import { attacksText, combatFacts, dataText } from "./combat-text.js";
import { costsText } from "./costs-text.js";
import { frameBar, swatch } from "./frame-bar.js";
import { lodsText } from "./lods-text.js";
import { retargetText } from "./retarget-text.js";
import { tableText } from "./text.js";
import { wardrobeText } from "./wardrobe-text.js";

const SHORT_BAR = 48;
const LONG_BAR = 140;

export function rosterText(characters: readonly Inspected[]): string {
  const rows = characters.map(({ data }) =>
    [data.id, Object.keys(data.clips).length, ...Object.values(coverage(data))].map(String),
  );
  return tableText([["Character", "Clips", "States", "Own", "Fallbacks", "Missing", "Coverage"], ...rows]);
}

export function characterText(character: Inspected): string {
  const { data, origins } = character;
  const { states, own, fallbacks, missing, percent } = coverage(data);
  const heading = `${colors.bold(printable(data.id))}: ${count(origins.size, "clip")} at ${data.fps} fps`;
  const played = Object.entries(data.states).filter(([, state]) => state.clip !== null);
  const rows = played.map(([name, state]) => [
    name,
    `${state.clip}${state.fallback ? ` (fallback to ${state.fallbackTo})` : ""}`,
    state.play,
    String(state.frames ?? ""),
  ]);
  const table = tableText([["State", "Clip", "Play", "Frames"], ...rows], 3).split("\n");
  const width = Math.max(...table.slice(1).map((line) => line.length));
  const bars = played.map(
    ([, state], index) =>
      `${table[index + 1].padEnd(width)}  ${frameBar(new Timing(state, data.clips[state.clip ?? ""]), SHORT_BAR)}`,
  );
  const clips = [...origins].map(([name, origin]) => [
    name,
    originText(origin),
    loopText(origin),
    String(data.clips[name].frames),
  ]);
  const absent = Object.entries(data.states)
    .filter(([, state]) => state.missing)
    .map(([name]) => name);
  return [
    states > 0
      ? `${heading}. ${count(states, "state")}, ${percent} covered: ${own} by their own clips and ${fallbacks} by fallbacks, with ${missing} missing.`
      : heading,
    ...(played.length > 0 ? [[table[0], ...bars].join("\n")] : []),
    ...(absent.length > 0 ? [`${colors.yellow("Missing:")} ${printable(absent.join(", "))}`] : []),
    ...attacksText(data),
    tableText([["Clip", "From", "Loop", "Frames"], ...clips], 3),
    ...wardrobeText(data),
    ...lodsText(data),
    ...retargetText(character),
    ...costsText(character.costs),
  ].join("\n\n");
}

function originText({ text, blenderFrames }: ClipOrigin): string {
  return `${text}, frames ${blenderFrames.join(" to ")}`;
}

function loopText({ ends }: ClipOrigin): string {
  return ends === undefined ? "" : ends === "open" ? "loops, open: a closing pose was added" : "loops, closed";
}

export function stateText({ data, origins }: Inspected, name: string): string {
  const state = playedState(data, name);
  const [clip, origin] = state.clip === null ? [] : [data.clips[state.clip], origins.get(state.clip)];
  const timing = new Timing(state, clip);
  const { windows } = timing;
  const facts: Record<string, string | number | undefined> = {
    Clip: clip
      ? `${state.clip}, ${count(clip.frames, "frame")}${state.fallback ? `, borrowed from ${state.fallbackTo}` : ""}`
      : state.missing
        ? "missing"
        : "none",
    From: origin && originText(origin),
    Loop: origin && loopText(origin),
    "In the air": state.air,
    Play: `${state.play}${state.stretch ? ` to ${state.stretch.to}` : ""}${state.frames ? `, ${count(state.frames, "frame")}` : ""}`,
    Actionable: state.actionable && `on frame ${state.actionable}`,
    Flags: state.flags?.join(", "),
    Next: list(
      state.next?.map((next) => (next.frame ? `${next.state} frame ${next.frame}` : next.state)) ?? [],
      6,
      "or",
    ),
    Landing: state.landingClip ?? list(state.onLanding ?? [], 6, "or"),
    Events: eventsText(timing),
  };
  const legend = windows.map(
    (window) =>
      `${swatch(window, windows)} ${printable(`${window.name.padEnd(12)} ${`${window.first} to ${window.last}`.padEnd(10)} ${[...(window.flags ?? []), dataText(window.data)].filter(Boolean).join(", ")}`.trimEnd())}`,
  );
  return [
    colors.bold(printable(`${data.id} / ${name}`)),
    ...[...Object.entries(facts), ...combatFacts(data, name, state)]
      .filter(([, value]) => value)
      .map(([label, value]) => `  ${colors.dim(label.padEnd(11))} ${printable(String(value))}`),
    "",
    ...[frameBar(timing, LONG_BAR), ...legend].map((line) => `  ${line}`),
  ].join("\n");
}

/** Gives each event's state frame, as the bar counts them, and its clip frame if that is another number. */
function eventsText(timing: Timing): string {
  const reached = timing.events(Math.ceil(timing.length));
  const texts = timing.clip.events.map((event) => {
    const label = [event.name, event.argument].join(" ").trim();
    const frame = reached.find((other) => other.event === event)?.frame;
    if (frame === undefined) return `${label} never (clip frame ${event.frame})`;
    return `${label} on ${frame}${frame === event.frame ? "" : ` (clip frame ${event.frame})`}`;
  });
  return texts.join(", ");
}

function coverage(data: CharacterData) {
  const { percent, ...counts } = coverageOf(data);
  return { ...counts, percent: percent === undefined ? "" : `${percent}%` };
}

/** Turns edits of a state's windows, actionable frame, cancels and clip into settings. */

import type { Path } from "../../../config/yaml-edits.js";
import type { WindowData } from "../../../format/character-data.js";
import type { FrameRange } from "../../../format/state-windows.js";
import { clipFramesOf } from "../../../format/timing.js";
import type { Edit, WindowEdit } from "../../../format/tuning.js";
import { movedWindows, retimedFrame } from "../../../format/window-edits.js";
import { type During, type WindowSpec, windowNames } from "../../../spec/schema.js";
import { setting } from "../../../spec/state-table.js";
import type { Editing } from "./editing.js";
import { outdated, Refusal } from "./refusal.js";

type Of<Kind> = Extract<Edit, { kind: Kind }>;

export function editWindow(editing: Editing, edit: WindowEdit): void {
  const { state: name, index } = edit;
  const { windows = [] } = editing.stateData(name);
  if (index >= windows.length) throw outdated();
  const moved = movedWindows(windows, edit);
  const specs = windowSpecs(editing, name, windows);
  // The spec's conditional windows follow by themselves, unless the edit changes them.
  const count = index + (edit.retimes ? 1 : 2) > specs.own ? windows.length : specs.own;
  editing.set(
    editing.pathOf(name, "windows"),
    moved.slice(0, count).map((window, at) => withLengths(specs.all[at], window)),
  );
  const { frames } = editing.state(name).own;
  if (frames === windows[specs.own - 1]?.last) editing.set(editing.pathOf(name, "frames"), moved[specs.own - 1].last);
  if (edit.retimes) followRetiming(editing, name, (frame) => retimedFrame(frame, windows[index], moved[index].last));
}

/** The windows as settings would write them, and how many of them do not come from the spec's conditional ones. */
function windowSpecs(editing: Editing, name: string, baked: readonly WindowData[]) {
  const { own, spec } = editing.state(name);
  const conditional = spec.conditionalWindows ?? [];
  const isAsInSpec = spec.windows?.every((window, at) => window[baked[at]?.name] === lengthOf(baked[at] ?? baked[0]));
  const written = own.windows ?? (isAsInSpec ? spec.windows : undefined);
  const namesIn = (specs: WindowSpec[]): string[] => specs.flatMap(windowNames);
  const plain = baked.filter((window) => !namesIn(conditional).includes(window.name));
  const marked = written ?? plain.map((window) => ({ [window.name]: lengthOf(window) }));
  if (!own.windows)
    editing.overrides(`The windows of ${name} come from ${written ? "the spec" : markersOf(editing, name)}.`);
  const rest = baked
    .slice(marked.length)
    .map(({ name: own }) => conditional.find((window) => own in window) ?? { [own]: 1 });
  if (!written && baked[0].first > 1) {
    const fix = "Settings give windows from frame 1, so move the markers in Blender, or add one on the first frame.";
    throw new Refusal(`The markers of ${name} open its first window on frame ${baked[0].first}. ${fix}`);
  }
  return { all: [...marked, ...rest], own: marked.length };
}

function withLengths({ clipFrames: _, ...spec }: WindowSpec, window: WindowData): WindowSpec {
  const [length, clipFrames] = [lengthOf(window), lengthOf(clipFramesOf(window))];
  return { ...spec, [window.name]: length, ...(clipFrames !== length && { clipFrames }) };
}

/** The frames that are written as numbers move with the poses that they were chosen for. The spec's are rules, and stay. */
function followRetiming(editing: Editing, name: string, retimed: (frame: number) => number): void {
  const { own, spec } = editing.state(name);
  const { actionable, frames = 0 } = editing.stateData(name);
  const isFixed = (own.actionable ?? own.iasa) !== undefined;
  const isMarked = !isFixed && (spec.actionable ?? spec.iasa) === undefined && actionable !== frames + 1;
  if (actionable !== undefined && (isFixed || isMarked) && retimed(actionable - 1) + 1 !== actionable)
    editActionable(editing, { kind: "actionable", state: name, frame: retimed(actionable - 1) + 1 });

  const startOf = (first: number, last: number): number => Math.min(retimed(first - 1) + 1, retimed(last));
  const follow = (path: Path, during: During | undefined): void => {
    if (typeof during === "number") editing.set(path, startOf(during, during));
    if (Array.isArray(during)) editing.set(path, [startOf(during[0], during[1]), retimed(during[1])]);
  };
  for (const [at, { during }] of (own.cancels ?? []).entries())
    follow([...editing.pathOf(name, "cancels"), at, "during"], during);
  const { hitboxes = [], hurtboxes = [] } = editing.settings.combat.states.get(name) ?? {};
  for (const { path, during } of [...hitboxes, ...hurtboxes]) follow([...(path as Path), "during"], during);
}

export function editActionable(editing: Editing, { state: name, frame }: Of<"actionable">): void {
  const { own, spec } = editing.state(name);
  const { actionable, iasa, frames = 0 } = editing.stateData(name);
  if ((own.actionable ?? own.iasa) === undefined) {
    if ((spec.actionable ?? spec.iasa) !== undefined)
      editing.overrides(`The actionable frame of ${name} comes from the spec.`);
    else if (actionable !== undefined && actionable !== frames + 1)
      editing.overrides(`The IASA of ${name} comes from ${markersOf(editing, name)}.`);
    else if (!own.windows && (spec.frames ?? (spec.defaultWindows ? undefined : spec.windows)))
      editing.overrides(`The spec has ${name} lock the player until it ends.`);
  }
  const key = own.actionable === undefined && (own.iasa ?? iasa) !== undefined ? "iasa" : "actionable";
  editing.set(editing.pathOf(name, key), frame);
}

export function editCancel(editing: Editing, { state: name, index, during }: Of<"cancel">): void {
  const state = editing.state(name);
  const baked = editing.stateData(name).cancels?.[index];
  const cancels = setting(state, "cancels") ?? [];
  const at = cancels.findIndex(
    (cancel) =>
      cancel.when === baked?.when &&
      baked?.into.every((into) => cancel.into.includes(into)) &&
      editing.rangesOf(name, cancel.during).some(({ first, last }) => first === baked.first && last === baked.last),
  );
  if (at < 0) throw outdated();
  if (editing.rangesOf(name, cancels[at].during).length > 1)
    throw new Refusal(`This cancel is open in every window called ${cancels[at].during}. Move those windows instead.`);
  const path = editing.pathOf(name, "cancels");
  if (!state.own.cancels) {
    editing.overrides(`The cancels of ${name} come from the spec.`);
    editing.set(path, cancels);
  }
  editing.set([...path, at, "during"], during);
}

export function editClip(editing: Editing, { state: name, clip }: Of<"clip">): void {
  const { own } = editing.state(name);
  const { clip: before, fallbackTo } = editing.stateData(name);
  if (!Object.hasOwn(editing.data.clips, clip)) throw outdated();
  if (own.clip === undefined && before !== null) {
    const how = fallbackTo === undefined ? `plays ${before} by its name` : `falls back to ${fallbackTo}`;
    editing.overrides(
      `${name} ${how}. With a clip of your choice, it no longer takes an action of its own name, or that action's markers.`,
    );
  }
  editing.set(editing.pathOf(name, "clip"), clip);
}

function markersOf(editing: Editing, state: string): string {
  return `markers on the action for ${editing.stateData(state).clip}. Delete those afterwards, or the build warns of the clash`;
}

function lengthOf({ first, last }: FrameRange): number {
  return last - first + 1;
}

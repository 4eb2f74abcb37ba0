/** The things on the timeline that can be dragged. */

import { computed } from "@preact/signals";
import { MathUtils } from "three";
import { boxesOfState } from "../../../format/combat-data.js";
import { TIME_SLACK, Timing } from "../../../format/timing.js";
import type { Edit, Frames } from "../../../format/tuning.js";
import { allowedEnd } from "../../../format/window-edits.js";
import { ownValue } from "./own-value.js";
import { character, givenLength, moments, stateName } from "./showing.js";
import { isEditing, retimes } from "./tuning.js";

export interface Grip {
  /** It stays the same while the grip is dragged. */
  key: string;
  label: string;
  frame: number;
  /** Which part of that frame's cell it is on. */
  side: "start" | "middle" | "end";
  /** The edit that brings it as near to a frame as it may go. */
  editTo(frame: number): Edit;
}

const { clamp } = MathUtils;

/** A clip that is no state has no frame data, apart from its events. */
const edited = computed(() => {
  const [data, name] = [character.value?.data, stateName.value ?? ""];
  const state = isEditing.value ? ownValue(data?.states, name) : undefined;
  return (
    data &&
    state && {
      data,
      name,
      state,
      frames: moments.value.filter((now, at) => now.state === name && now.frame === at + 1).length,
    }
  );
});

export const windowGrips = computed((): Grip[] => {
  const { name = "", state } = edited.value ?? {};
  const windows = state?.windows ?? [];
  return windows.map((window, index) => ({
    key: `window ${index}`,
    label: `End of ${window.name}`,
    frame: window.last,
    side: "end",
    editTo(last) {
      const move = { index, last, retimes: retimes.peek() };
      return { kind: "window", state: name, ...move, last: allowedEnd(windows, move) };
    },
  }));
});

export const actionableGrips = computed((): Grip[] => {
  const { name = "", state, frames = 0 } = edited.value ?? {};
  if (state?.actionable === undefined) return [];
  const latest = Math.max(frames + 1, state.actionable);
  const editTo = (frame: number): Edit => ({ kind: "actionable", state: name, frame: clamp(frame, 1, latest) });
  return [{ key: "actionable", label: "Actionable frame", frame: state.actionable, side: "start", editTo }];
});

export const eventGrips = computed((): Grip[] => {
  const [own, name, clip] = [character.value, stateName.value, moments.value[0]?.clip];
  if (!isEditing.value || !own || name === undefined || clip === undefined) return [];
  const { frames, events } = own.data.clips[clip];
  const timing = new Timing(own.state(own.numberOf(name)).data, own.data.clips[clip]);
  /** The first clip frame whose events come on that state frame or later. */
  const clipFrameOf = (frame: number): number => {
    const clock = Float64Array.of(frame - 1);
    timing.toClipTime(clock, 0, givenLength.value?.value ?? 0);
    return Math.ceil(clock[0] - TIME_SLACK) + 1;
  };
  return events.flatMap(({ name: event, argument, frame: from }, index) => {
    const frame = moments.value.findIndex((_, at) => clipFrameOf(at + 2) > from) + 1;
    const editTo = (to: number): Edit => ({
      kind: "event",
      clip,
      name: event,
      argument,
      from,
      to: to === frame ? from : clamp(clipFrameOf(Math.max(1, to)), 1, frames),
    });
    const label = `Event ${[event, argument].filter(Boolean).join(" ")}`;
    const twins = events.slice(0, index).filter((other) => other.name === event && other.argument === argument).length;
    return frame > 0 ? { key: `${label} ${twins}`, label, frame, side: "middle", editTo } : [];
  });
});

export function cancelGrips(index: number): Grip[] {
  const { name = "", state, frames = 0 } = edited.value ?? {};
  const cancel = state?.cancels?.[index];
  if (!cancel) return [];
  const editOf = (during: Frames): Edit => ({ kind: "cancel", state: name, index, during });
  return rangeGrips(
    `cancel ${index}`,
    `the cancel into ${cancel.into.join(", ")}`,
    [cancel.first, cancel.last],
    frames,
    editOf,
  );
}

/** `frame` is the first of the hitbox's run. */
export function hitboxGrips(box: string, frame: number): Grip[] {
  const { data, name = "", frames = 0 } = edited.value ?? {};
  const runs = boxesOfState(data?.boxes, name)?.hitboxes ?? [];
  const index = runs.findIndex(({ name: own, first = 1 }) => own === box && first === frame);
  if (index < 0) return [];
  const editOf = (during: Frames): Edit => ({ kind: "hitbox", state: name, name: box, frame, during });
  return rangeGrips(`hitbox ${index}`, box, [frame, runs[index].last ?? frames], frames, editOf);
}

function rangeGrips(
  key: string,
  label: string,
  [first, last]: Frames,
  frames: number,
  editOf: (during: Frames) => Edit,
): Grip[] {
  return [
    {
      key: `${key} start`,
      label: `Start of ${label}`,
      frame: first,
      side: "start",
      editTo: (to) => editOf([clamp(to, 1, last), last]),
    },
    {
      key: `${key} end`,
      label: `End of ${label}`,
      frame: last,
      side: "end",
      editTo: (to) => editOf([first, clamp(to, first, Math.max(frames, last))]),
    },
  ];
}

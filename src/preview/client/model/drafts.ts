/** Shows edits before the watch has built them. */

import { computed, signal } from "@preact/signals";
import { BOX_CHANNELS, decodeTrack, encodeTrack } from "../../../format/box-tracks.js";
import type { CharacterData, StateData } from "../../../format/character-data.js";
import { type BoxData, boxesOfState, type StateBoxesData } from "../../../format/combat-data.js";
import type { Edit, EventEdit, HitboxEdit, Point, WindowEdit } from "../../../format/tuning.js";
import { movedWindows, retimedFrame } from "../../../format/window-edits.js";
import { Character } from "../../../runtime/character.js";
import { build } from "./builds.js";

export interface Draft {
  character: string;
  edit: Edit;
  /** How far a hitbox's new offset moves it on the edit's frame, in the character's space. */
  moved?: Point;
  /** The hash of the data file that was shown when the edit was sent. Any later one has the edit in it. */
  sentOver?: string;
}

/** The edits that have been let go of, oldest first, and the one that is being dragged. */
export const drafts = signal<readonly Draft[]>([]);
export const dragged = signal<Draft | undefined>();

export const shownDataHash = computed(() => build.value?.character.contents.entry.data.sha256);

export const unbuiltDrafts = computed(() =>
  [...drafts.value, ...(dragged.value ? [dragged.value] : [])].filter(
    ({ character, sentOver = shownDataHash.value }) =>
      character === build.value?.character.id && sentOver === shownDataHash.value,
  ),
);

export const draftedCharacter = computed(() => {
  const [built, all] = [build.value?.character, unbuiltDrafts.value];
  if (!built || all.length === 0) return built;
  return new Character(built.id, { ...built.contents, data: all.reduce(withDraft, built.data) });
});

function withDraft(data: CharacterData, { edit, moved }: Draft): CharacterData {
  if (edit.kind === "event") return withEvent(data, edit);
  const state = data.states[edit.state];
  const changed = (fields: Partial<StateData>): CharacterData => ({
    ...data,
    states: { ...data.states, [edit.state]: { ...state, ...fields } },
  });
  if (!state) return data;
  switch (edit.kind) {
    case "window":
      return changed(windowFields(state, edit));
    case "actionable":
      return changed({ actionable: edit.frame, iasa: state.iasa && edit.frame });
    case "cancel": {
      const [first, last] = edit.during;
      return changed({
        cancels: state.cancels?.map((cancel, at) => (at === edit.index ? { ...cancel, first, last } : cancel)),
      });
    }
    case "clip":
      return changed({ clip: edit.clip, missing: undefined, fallback: undefined, fallbackTo: undefined });
    case "hitbox": {
      const boxes = boxesOfState(data.boxes, edit.state);
      return boxes
        ? { ...data, boxes: { ...unshared(data, edit.state), [edit.state]: withHitbox(boxes, edit, moved) } }
        : data;
    }
  }
}

/** The boxes and the cancels that follow a window come with the build. */
function windowFields({ windows = [], frames, actionable, iasa }: StateData, edit: WindowEdit): Partial<StateData> {
  if (edit.index >= windows.length) return {};
  const moved = movedWindows(windows, edit);
  const length = moved[windows.findIndex(({ last }) => last === frames)]?.last ?? frames;
  const follows = actionable !== undefined && (edit.retimes || actionable - 1 === frames);
  const retimed = (frame: number): number => retimedFrame(frame, windows[edit.index], moved[edit.index].last);
  const free = follows ? 1 + (edit.retimes ? retimed(actionable - 1) : (length ?? 0)) : actionable;
  return { windows: moved, frames: length, actionable: free, iasa: iasa && free };
}

function withEvent(data: CharacterData, { clip, name, argument, from, to }: EventEdit): CharacterData {
  if (!data.clips[clip]) return data;
  const events = data.clips[clip].events
    .map((event) =>
      event.name === name && event.frame === from && event.argument === argument ? { ...event, frame: to } : event,
    )
    .sort((a, b) => a.frame - b.frame);
  return { ...data, clips: { ...data.clips, [clip]: { ...data.clips[clip], events } } };
}

/** Other states may name this one's boxes as theirs, and must keep them. */
function unshared({ boxes = {} }: CharacterData, state: string): NonNullable<CharacterData["boxes"]> {
  return Object.fromEntries(Object.entries(boxes).map(([name, own]) => [name, own === state ? boxes[state] : own]));
}

/** The page has no track for a frame on which the box was off, so the box waits at its nearest known place. */
function withHitbox(boxes: StateBoxesData, edit: HitboxEdit, moved: Point = [0, 0, 0]): StateBoxesData {
  const hitboxes = boxes.hitboxes?.map((run): BoxData => {
    const { first = 1, last = boxes.frames } = run;
    if (run.name !== edit.name || edit.frame < first || edit.frame > last) return run;
    const [from, to] = edit.during ?? [first, last];
    const steps = decodeTrack(run.track, last - first + 1);
    const placed = Array.from({ length: (to - from + 1) * BOX_CHANNELS }, (_, at) => {
      const [frame, channel] = [from + Math.floor(at / BOX_CHANNELS), at % BOX_CHANNELS];
      const known = Math.max(first, Math.min(last, frame)) - first;
      return steps[known * BOX_CHANNELS + channel] + Math.round((moved[channel] ?? 0) * boxes.stepsPerMetre);
    });
    const data = edit.data === undefined ? run.data : edit.data;
    return { ...run, first: from, last: to, radius: edit.radius ?? run.radius, data, track: encodeTrack(placed) };
  });
  return { ...boxes, hitboxes };
}

/** Navigation between characters and states, and along the timeline. */

import { batch } from "@preact/signals";
import type { Finding } from "../../../format/preview-status.js";
import { chosen } from "./choices.js";
import { isLive, live, withSession } from "./live.js";
import { canPlay, stateData } from "./sequence.js";
import type { LiveFrame } from "./session.js";
import { character, moments, openingState, position, positionOf } from "./showing.js";

export const SPEEDS = [0.1, 0.25, 0.5, 1];
// After a hidden tab or a slow load, playing continues from where it was.
const LONGEST_STEP_SECONDS = 0.25;

export function runClock(): void {
  let [before, owed] = [performance.now(), 0];
  const tick = (now: number): void => {
    const seconds = Math.min(Math.max(0, now - before) / 1000, LONGEST_STEP_SECONDS);
    before = now;
    requestAnimationFrame(tick);
    if (!chosen.isPlaying.value || !character.value || (moments.value.length === 0 && !isLive.value)) return;
    owed += seconds * chosen.speed.value * character.value.data.fps;
    // Without rounding, a screen at the game's frame rate would drop and repeat frames as its timing jitters.
    const frames = Math.round(owed);
    owed -= frames;
    if (!isLive.value) chosen.frame.value = 1 + wrapped(position.value + frames);
    else if (frames > 0) withSession((session) => session.stepBy(frames));
  };
  requestAnimationFrame(tick);
}

export function goTo(place: number): void {
  batch(() => {
    chosen.isPlaying.value = false;
    if (isLive.value) withSession((session) => session.goTo(place));
    else chosen.frame.value = 1 + Math.max(0, Math.min(place, moments.value.length - 1));
  });
}

export function stepBy(frames: number): void {
  chosen.isPlaying.value = false;
  if (isLive.value) withSession((session) => session.stepBy(frames));
  else goTo(wrapped(position.value + frames));
}

/** Steps to the next frame on which a window, an event, the actionable frame or another state begins. */
export function stepToMark(direction: 1 | -1): void {
  const marks = live.value ? liveMarks(live.value.frames) : stateMarks();
  const here = live.value?.position ?? position.value;
  goTo((direction > 0 ? marks.find((mark) => mark > here) : marks.findLast((mark) => mark < here)) ?? here);
}

function stateMarks(): number[] {
  return moments.value.flatMap((now, place, all) => {
    const before = all[place - 1];
    const isSame = now.window === before?.window && now.actionable === before?.actionable;
    return !isSame || now.frame !== before?.frame + 1 || now.events.length > 0 ? [place] : [];
  });
}

function liveMarks(frames: readonly LiveFrame[]): number[] {
  return frames.flatMap(({ layers, events }, place) => {
    const before = frames[place - 1]?.layers;
    const isSame = layers.every(({ state, window }, k) => state === before?.[k].state && window === before[k].window);
    return !isSame || events.length > 0 ? [place] : [];
  });
}

export function changeSpeed(steps: number): void {
  chosen.speed.value = SPEEDS[SPEEDS.indexOf(chosen.speed.value) + steps] ?? chosen.speed.value;
}

export function showState(name: string | undefined): void {
  batch(() => {
    chosen.runsController.value = false;
    chosen.state.value = name;
    chosen.frame.value = 1;
    chosen.length.value = chosen.next.value = chosen.finding.value = undefined;
  });
}

export function showCharacter(id: string): void {
  batch(() => {
    // The opening state is forgotten. Any other state is kept, so that two characters can be compared in it.
    if (chosen.state.value === openingState.value) chosen.state.value = undefined;
    chosen.character.value = id;
    chosen.finding.value = undefined;
  });
}

/**
 * The state that shows a finding, or else the plain clip. It is undefined if the finding is not about a clip of this
 * build.
 */
export function stateShowing({ clip }: Finding): string | undefined {
  const own = character.value;
  if (!own || !canPlay(own, clip)) return undefined;
  const users = Object.entries(own.data.states).filter(([, data]) => data.clip === clip && !data.fallback);
  return stateData(own, clip).clip === clip && Object.hasOwn(own.data.states, clip) ? clip : (users[0]?.[0] ?? clip);
}

export function showFinding(finding: Finding): void {
  const name = stateShowing(finding);
  batch(() => {
    if (name !== undefined) {
      showState(name);
      chosen.airborne.value = false;
      goTo(positionOf(moments.value, finding));
    }
    chosen.finding.value = finding;
  });
}

function wrapped(place: number): number {
  const { length } = moments.value;
  return length === 0 ? 0 : ((place % length) + length) % length;
}

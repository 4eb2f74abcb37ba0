import type { Signal } from "@preact/signals";
import { chosen, view } from "../model/choices.js";
import { hasBoxes } from "../model/combat.js";
import { controllerData, hit, isLive, restart } from "../model/live.js";
import { shownRows } from "../model/rows.js";
import { stateName } from "../model/showing.js";
import { changeSpeed, goTo, showState, stepBy, stepToMark } from "../model/transport.js";

export const SEARCH_ID = "search";

export function toggle(flag: Signal<boolean>): void {
  flag.value = !flag.value;
}

export function stepThroughStates(steps: number): void {
  if (isLive.value) return;
  const rows = shownRows.value;
  const row = rows[rows.findIndex(({ name }) => name === stateName.value) + steps];
  if (row) showState(row.name);
}

/** The keys are the same as Blender's, where Blender has a key for the action. */
const KEYS: Record<string, () => void> = {
  " ": () => toggle(chosen.isPlaying),
  arrowleft: () => stepBy(-1),
  arrowright: () => stepBy(1),
  "shift arrowleft": () => goTo(0),
  "shift arrowright": () => goTo(Number.POSITIVE_INFINITY),
  arrowup: () => stepToMark(1),
  arrowdown: () => stepToMark(-1),
  pageup: () => stepThroughStates(-1),
  pagedown: () => stepThroughStates(1),
  "-": () => changeSpeed(-1),
  "+": () => changeSpeed(1),
  "=": () => changeSpeed(1),
  "/": () => document.getElementById(SEARCH_ID)?.focus(),
  home: () => view.fittings.value++,
  escape: () => {
    chosen.finding.value = undefined;
  },
  c: () => toggle(view.isSideOn),
  f: () => toggle(view.facesLeft),
  s: () => toggle(view.skeleton),
  k: () => toggle(view.sockets),
  b: () => hasBoxes.value && toggle(view.hitboxes),
  u: () => hasBoxes.value && toggle(view.hurtboxes),
  p: () => toggle(view.path),
  o: () => toggle(view.neighbours),
  g: () => toggle(view.ghost),
  j: () => toggle(chosen.joins),
  m: () => controllerData.value && toggle(chosen.runsController),
  i: () => isLive.value && toggle(view.inPlace),
  h: () => isLive.value && hit(),
  r: () => isLive.value && restart(),
};

export const KEY_HELP = [
  ["Space", "Play or pause"],
  ["← →", "Step a frame"],
  ["Shift ← →", "First or last frame"],
  ["↑ ↓", "Next or previous window or event"],
  ["− +", "Slower or faster"],
  ["PgUp PgDn", "Previous or next state"],
  ["/", "Search"],
  ["Home", "Fit the view to the motion"],
  ["Esc", "Take the ring off a bone, or leave the search"],
  ["Ctrl Z", "Undo an edit"],
  ["Ctrl Shift Z", "Redo"],
  ["C F", "Game camera, face left"],
  ["S K", "Skeleton, sockets"],
  ["B U", "Hitboxes, hurtboxes"],
  ["P O G", "Path, onion, last save"],
  ["J", "Play into the next state"],
  ["M", "States or controller"],
  ["H", "Hit the controller again"],
  ["I", "Hold the controller in place"],
  ["R", "Reset the controller"],
];

const PRESSABLE = "button, summary, select";
/** The control that has the focus only because it was clicked. */
let clicked: Element | null = null;

export function followKeys(): void {
  document.addEventListener("keydown", onKey);
  document.addEventListener("pointerdown", ({ target }) => {
    clicked = target instanceof Element ? target.closest(PRESSABLE) : null;
  });
  document.addEventListener("focusout", ({ target }) => {
    if (target === clicked) clicked = null;
  });
}

function onKey(event: KeyboardEvent): void {
  if (event.defaultPrevented || isForField(event) || isPress(event) || event.ctrlKey || event.metaKey || event.altKey)
    return;
  const key = event.key.toLowerCase();
  const action = (event.shiftKey && KEYS[`shift ${key}`]) || KEYS[key];
  if (!action) return;
  event.preventDefault();
  action();
}

/** Space presses a control that was reached with the keyboard. After a click on one, it still plays and pauses. */
function isPress({ target, key }: KeyboardEvent): boolean {
  return key === " " && target instanceof Element && target.matches(PRESSABLE) && target !== clicked;
}

/** A menu keeps the focus if it is closed without a change, so it gets only the keys that it needs. */
function isForField({ target, key }: KeyboardEvent): boolean {
  if (target instanceof HTMLTextAreaElement) return true;
  if (target instanceof HTMLSelectElement) return key === "ArrowUp" || key === "ArrowDown";
  return target instanceof HTMLInputElement && (target.type !== "range" || key.startsWith("Arrow"));
}

/** After a field has been used, this gives the keyboard back to the timeline. */
export function releaseFocus({ currentTarget }: { currentTarget: HTMLElement }): void {
  currentTarget.blur();
}

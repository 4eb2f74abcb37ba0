import type { WindowData } from "../format/character-data.js";
import type { Timing } from "../format/timing.js";
import { colors } from "./colors.js";

const LOCKED = "─";
const FREE = "·";
const USUAL: Record<string, string> = { startup: "░", active: "█", recovery: "▒" };
const OTHERS = ["▓", "▚", "▄", "▀"];
const PAINT: Record<string, (text: string) => string> = {
  startup: colors.green,
  active: colors.red,
  recovery: colors.blue,
};

/** Each window has a pattern as well as a colour, so that the bar can be read in a log without colours. */
export function swatch(window: WindowData, windows: readonly WindowData[]): string {
  const others = [...new Set(windows.map(({ name }) => name).filter((name) => !Object.hasOwn(USUAL, name)))];
  const isUsual = Object.hasOwn(USUAL, window.name);
  return isUsual
    ? PAINT[window.name](USUAL[window.name])
    : colors.yellow(OTHERS[others.indexOf(window.name) % OTHERS.length]);
}

/**
 * Draws a cell for each frame that a player plays. If there are more than `most` frames, each cell stands for several.
 * A `|` stands before the actionable frame.
 */
export function frameBar({ state, windows, length }: Timing, most: number): string {
  const { actionable } = state;
  // A loop's frame count keeps rising, so its windows may reach past its first lap.
  const total = Math.max(Math.ceil(length), state.play === "loop" ? (windows.at(-1)?.last ?? 0) : 0);
  const perCell = Math.ceil(total / most) || 1;
  let bar = "";
  for (let first = 1; first <= total; first += perCell) {
    const last = first + perCell - 1;
    // A short window would vanish from a scaled bar, so each cell shows its shortest window.
    const [window] = windows
      .filter((item) => item.first <= last && item.last >= first)
      .sort((a, b) => a.last - a.first - (b.last - b.first));
    if (actionable !== undefined && actionable >= first && actionable <= last) bar += "|";
    bar += window
      ? swatch(window, windows)
      : colors.dim(actionable !== undefined && first < actionable ? LOCKED : FREE);
  }
  return actionable !== undefined && actionable > Math.ceil(total / perCell) * perCell ? `${bar}|` : bar;
}

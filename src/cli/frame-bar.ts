import type { StateData, WindowData } from "../format/character-data.js";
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

/** Each window has a pattern as well as a colour, so that the bar reads in a log. */
export function swatch(window: WindowData, windows: readonly WindowData[]): string {
  const others = [...new Set(windows.map(({ name }) => name).filter((name) => !Object.hasOwn(USUAL, name)))];
  const isUsual = Object.hasOwn(USUAL, window.name);
  return isUsual
    ? PAINT[window.name](USUAL[window.name])
    : colors.yellow(OTHERS[others.indexOf(window.name) % OTHERS.length]);
}

/** A cell for each frame, or for every few where there are more than `most`. `|` stands before the actionable frame. */
export function frameBar({ windows = [], frames, actionable }: StateData, clipFrames: number, most: number): string {
  const total = Math.max(frames ?? clipFrames, windows.at(-1)?.last ?? 0, windows.length > 0 ? clipFrames : 0);
  const perCell = Math.ceil(total / most) || 1;
  let bar = "";
  for (let first = 1; first <= total; first += perCell) {
    const last = first + perCell - 1;
    // A short window would vanish from a scaled bar, so the shortest in a cell is the one shown.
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

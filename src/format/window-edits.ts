/** What moving a window's end does to a state's frames. The page shows it at once, and the watch writes it. */

import type { WindowData } from "./character-data.js";
import { clipFramesOf } from "./timing.js";
import type { WindowEdit } from "./tuning.js";

type Move = Pick<WindowEdit, "index" | "last" | "retimes">;

/** Every window keeps at least one frame. */
export function allowedEnd(windows: readonly WindowData[], { index, last, retimes }: Move): number {
  const latest = retimes ? undefined : windows[index + 1]?.last;
  return Math.max(windows[index].first, latest === undefined ? last : Math.min(last, latest - 1));
}

export function movedWindows(windows: readonly WindowData[], move: Move): WindowData[] {
  const { index, retimes } = move;
  const shift = allowedEnd(windows, move) - windows[index].last;
  const clipShift = retimes ? 0 : clipShiftOf(windows[index], windows[index + 1], shift);
  return windows.map(({ clipFirst: _first, clipLast: _last, ...window }, at) => {
    const startMoves = at === index + 1 || (retimes && at > index);
    const endMoves = at === index || (retimes && at > index);
    const [first, last] = [window.first + (startMoves ? shift : 0), window.last + (endMoves ? shift : 0)];
    const played = clipFramesOf(windows[at]);
    const clipFirst = played.first + (at === index + 1 ? clipShift : 0);
    const clipLast = played.last + (at === index ? clipShift : 0);
    return { ...window, first, last, ...((clipFirst !== first || clipLast !== last) && { clipFirst, clipLast }) };
  });
}

/** Where a frame of the state goes when its clip is retimed, so that it stays with its pose as nearly as it can. */
export function retimedFrame(frame: number, { last }: WindowData, newLast: number): number {
  return frame >= last ? frame + newLast - last : Math.min(frame, newLast);
}

/** The edge goes along the clip at the speed of the window that gives up frames. */
function clipShiftOf(before: WindowData, after: WindowData | undefined, shift: number): number {
  const giver = (shift > 0 && after) || before;
  const { first, last } = clipFramesOf(giver);
  const wanted = Math.round((shift * (last - first + 1)) / (giver.last - giver.first + 1));
  return giver === before ? Math.max(wanted, first - last) : Math.min(wanted, last - first);
}

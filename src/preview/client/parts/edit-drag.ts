import { chosen } from "../model/choices.js";
import { type Change, commit, propose } from "../model/tuning.js";

/**
 * Follows a press until it is let go, and then makes the change. `changeAt` gets each later place of the pointer. The
 * window is listened to, since the pressed element may be drawn anew during the drag. Esc gives the drag up.
 */
export function dragEdit(press: PointerEvent, changeAt: (pointer: PointerEvent) => Change): void {
  if (press.button !== 0) return;
  press.stopPropagation();
  chosen.isPlaying.value = false;
  const unchanged = JSON.stringify(changeAt(press).edit);
  const drag = new AbortController();
  const options = { signal: drag.signal, capture: true };
  let shown = unchanged;
  const end = (change?: Change): void => {
    drag.abort();
    if (change && JSON.stringify(change.edit) !== unchanged) commit(change);
    else propose(undefined);
  };
  const move = (pointer: PointerEvent): void => {
    const change = changeAt(pointer);
    if (JSON.stringify(change.edit) !== shown) propose(change);
    shown = JSON.stringify(change.edit);
  };
  addEventListener("pointermove", move, options);
  addEventListener("pointerup", (pointer) => end(changeAt(pointer)), options);
  addEventListener("pointercancel", () => end(), options);
  addEventListener("keydown", ({ key }) => key === "Escape" && end(), options);
}

import type { JSX } from "preact";
import type { Grip } from "../model/grips.js";
import { commit } from "../model/tuning.js";
import { dragEdit } from "./edit-drag.js";
import { span } from "./runs.js";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

/** Handles in one of the timeline's lanes. Each moves with the pointer, or by a frame with the arrow keys. */
export function Grips({ grips }: { grips: readonly Grip[] }): JSX.Element {
  return (
    <>
      {grips.map((grip) => (
        <div key={grip.key} class={`grip ${grip.side}`} style={span(grip.frame - 1)}>
          <div
            role="slider"
            tabIndex={0}
            title={`${grip.label}: frame ${grip.frame}`}
            aria-label={grip.label}
            aria-valuemin={1}
            aria-valuenow={grip.frame}
            onPointerDown={(press) => drag(grip, press, press.currentTarget)}
            onKeyDown={(event) => nudge(grip, event)}
          />
        </div>
      ))}
    </>
  );
}

/** A frame's width is taken at the press, because it changes as the drag changes the state's length. */
function drag({ frame, editTo }: Grip, press: PointerEvent, handle: HTMLElement): void {
  const pixels = handle.parentElement?.getBoundingClientRect().width ?? 1;
  dragEdit(press, ({ clientX }) => ({ edit: editTo(frame + Math.round((clientX - press.clientX) / pixels)) }));
}

function nudge({ frame, editTo }: Grip, event: KeyboardEvent): void {
  if (!Object.hasOwn(STEPS, event.key)) return;
  event.stopPropagation();
  const edit = editTo(frame + STEPS[event.key]);
  if (JSON.stringify(edit) !== JSON.stringify(editTo(frame))) commit({ edit });
}

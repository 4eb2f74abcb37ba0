import type { JSX } from "preact";
import { type Bar, cancelLanes, hitboxLanes } from "../model/combat.js";
import { cancelGrips, type Grip, hitboxGrips } from "../model/grips.js";
import { moments } from "../model/showing.js";
import { Grips } from "./grips.js";
import { span } from "./runs.js";

/** The frame strip's lanes for hitboxes and cancels. A state that has neither has no such lanes. */
export function CombatLanes(): JSX.Element {
  return (
    <>
      {hitboxLanes.value.map((bars, at) => (
        <Lane key={`hitboxes ${at}`} kind="hitboxes" bars={bars} />
      ))}
      {cancelLanes.value.map((bars, at) => (
        <Lane key={`cancels ${at}`} kind="cancels" bars={bars} />
      ))}
    </>
  );
}

function Lane({ kind, bars }: { kind: string; bars: readonly Bar[] }): JSX.Element {
  return (
    <div class={`lane ${kind}`}>
      {bars.map((bar) => (
        <span key={bar.start} title={titleOf(bar)} style={span(bar.start, bar.count)}>
          {bar.label}
        </span>
      ))}
      <Grips grips={bars.flatMap(gripsOf)} />
    </div>
  );
}

/** The bars of a state that is played after the shown one have none. */
function gripsOf({ label, start, index }: Bar): Grip[] {
  if (moments.value[start].frame !== start + 1) return [];
  return index === undefined ? hitboxGrips(label, start + 1) : cancelGrips(index);
}

function titleOf({ label, detail, start, count }: Bar): string {
  const [first, last] = [start, start + count - 1].map((at) => moments.value[at].frame);
  return [`${label} ${first === last ? first : `${first}–${last}`}`, detail].filter(Boolean).join(", ");
}

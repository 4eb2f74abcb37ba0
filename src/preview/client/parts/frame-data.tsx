import { computed } from "@preact/signals";
import type { JSX } from "preact";
import { boxText, dataText } from "../model/combat.js";
import type { Moment } from "../model/sequence.js";
import { moment, moments } from "../model/showing.js";
import { windowColour } from "./window-colour.js";

interface Row {
  name: string;
  text: string;
  colour: string;
}

/** Each different list of rows that some frame has, by its JSON. */
const pages = computed(() => new Map(moments.value.map(rowsOn).map((rows) => [JSON.stringify(rows), rows])));

/**
 * The game's data on the open window and the live hitboxes. The other frames' rows lie hidden under them, so that the
 * findings below do not jump while the state plays.
 */
export function FrameData(): JSX.Element {
  const shown = moment.value && JSON.stringify(rowsOn(moment.value));
  return (
    <div class="frame-data">
      {[...pages.value].map(([key, rows]) => (
        <dl key={key} class={key === shown ? "shown" : ""}>
          {rows.map(({ name, text, colour }, at) => [
            <dt key={at}>
              <span class="dot" style={{ background: colour }} /> {name}
            </dt>,
            <dd key={`${at}:`}>{text}</dd>,
          ])}
        </dl>
      ))}
    </div>
  );
}

function rowsOn({ window, hitboxes }: Moment): Row[] {
  const rows = hitboxes.map((box) => ({ name: box.name, text: boxText(box), colour: "var(--hitbox)" }));
  const text = dataText(window?.data);
  return window && text ? [{ name: window.name, text, colour: windowColour(window.name) }, ...rows] : rows;
}

/** The shown state's hitboxes, cancels and game data, arranged for the page. */

import { computed } from "@preact/signals";
import type { GameData } from "../../../format/combat-data.js";
import type { Box } from "../../../format/state-boxes.js";
import { covers } from "../../../format/state-windows.js";
import { type Moment, stateData } from "./sequence.js";
import { character, moments } from "./showing.js";

/** Something that lasts for some frames of the timeline. `start` is an index in `moments`. */
export interface Bar {
  label: string;
  detail: string;
  start: number;
  count: number;
  /** For a cancel, its place among its state's. */
  index?: number;
}

export const hasBoxes = computed(() => character.value?.data.boxes !== undefined);

export const hitboxLanes = computed(() =>
  lanesOf(barsOf(moments.value, ({ hitboxes }) => hitboxes.map((box) => ({ label: box.name, detail: boxText(box) })))),
);

export const cancelLanes = computed(() => {
  const own = character.value;
  const openOn = ({ state, frame }: Moment) =>
    ((own && stateData(own, state).cancels) ?? [])
      .map((cancel, index) => ({ ...cancel, index }))
      .filter((range) => covers(range, frame))
      .map(({ into, when, index }) => ({
        index,
        label: `→ ${into.join(", ")}${when ? ` (${when})` : ""}`,
        detail: "",
      }));
  return lanesOf(barsOf(moments.value, openOn));
});

/** A set of fields loses its braces and the quotes round its names. Anything else is JSON. */
export function dataText(data: GameData | undefined): string {
  if (data === undefined) return "";
  if (typeof data !== "object" || data === null || Array.isArray(data)) return JSON.stringify(data);
  return Object.entries(data)
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
    .join(", ");
}

export function boxText({ data, group }: Box): string {
  return [dataText(data), group !== undefined && `(group ${group})`].filter(Boolean).join(" ");
}

/** A bar goes on for as long as each frame has the same text. */
function barsOf(all: readonly Moment[], textsOn: (moment: Moment) => Pick<Bar, "label" | "detail" | "index">[]): Bar[] {
  const bars: Bar[] = [];
  let open: Bar[] = [];
  for (const [start, now] of all.entries()) {
    if (now.state !== all[start - 1]?.state) open = [];
    open = textsOn(now).map(({ label, detail, index }) => {
      const bar = open.find((other) => other.label === label && other.detail === detail && other.index === index) ?? {
        index,
        label,
        detail,
        start,
        count: 0,
      };
      if (bar.count === 0) bars.push(bar);
      bar.count = start - bar.start + 1;
      return bar;
    });
  }
  return bars;
}

/** Bars that do not overlap share a lane, so that the timeline stays low. */
function lanesOf(bars: readonly Bar[]): Bar[][] {
  const lanes: Bar[][] = [];
  for (const bar of bars) {
    const free = lanes.find((lane) => lane.every(({ start, count }) => start + count <= bar.start));
    if (free) free.push(bar);
    else lanes.push([bar]);
  }
  return lanes;
}

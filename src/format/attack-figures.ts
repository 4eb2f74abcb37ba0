/** A state's frame data as designers quote it, for `inspect`, `diff` and the preview. It needs only the data file. */

import type { CharacterData } from "./character-data.js";
import { type BoxData, boxesOfState, type GameData } from "./combat-data.js";
import { type Box, type BoxRole, StateBoxes } from "./state-boxes.js";
import { ACTIVE, type FrameRange, windowsNamed } from "./state-windows.js";
import { playedState, Timing } from "./timing.js";

/** Parts the values in one cell. A spreadsheet would take 9 / 5 for a date. */
export const SEVERAL = " | ";

export interface AttackFigures {
  /** The frames before the first that hits, from that to the last that hits, and after that. */
  startup: number;
  active: number;
  recovery?: number;
  /** In metres, ahead of or behind where the state began. It is absent if the state has no hitbox. */
  reach?: number;
}

export function boxRuns(data: CharacterData, name: string, role: BoxRole): (BoxData & FrameRange)[] {
  const boxes = boxesOfState(data.boxes, name);
  return boxes?.[role]?.map((run) => ({ first: 1, last: boxes.frames, ...run })) ?? [];
}

/** A state hits on the frames of its hitboxes, or else of its active windows. With neither, it has no figures. */
export function attackFigures(data: CharacterData, name: string): AttackFigures | undefined {
  const state = playedState(data, name);
  const hitboxes = boxRuns(data, name, "hitboxes");
  const hits = hitboxes.length > 0 ? hitboxes : windowsNamed(state, ACTIVE);
  if (hits.length === 0) return undefined;
  const first = hits.reduce((least, range) => Math.min(least, range.first), Number.POSITIVE_INFINITY);
  const last = hits.reduce((most, range) => Math.max(most, range.last), 0);
  const end = state.frames ?? new Timing(state, data.clips[state.clip ?? ""]).lastFrame(0, 1);
  const reaches = travellingBoxes(data, name, "hitboxes")
    .flat()
    .map(({ from, to, radius }) => Math.max(Math.abs(from[2]), Math.abs(to[2])) + radius);
  return {
    startup: first - 1,
    active: last - first + 1,
    recovery: Number.isFinite(end) ? Math.max(0, end - last) : undefined,
    reach: reaches.length > 0 ? Number(reaches.reduce((a, b) => Math.max(a, b)).toFixed(3)) : undefined,
  };
}

/** The boxes on each frame, moved on by the root motion since the state began. */
export function travellingBoxes(data: CharacterData, name: string, role: BoxRole): Box[][] {
  const stored = boxesOfState(data.boxes, name);
  if (!stored?.[role]) return [];
  const state = playedState(data, name);
  const timing = new Timing(state, data.clips[state.clip ?? ""]);
  const boxes = new StateBoxes(stored);
  const keys = timing.clip.rootMotion?.keys ?? [[0, 0, 0, 0]];
  const clock = new Float64Array(1);
  return Array.from({ length: boxes.frames }, (_, time) => {
    clock[0] = time;
    timing.toClipTime(clock, 0, 0);
    const at = Math.min(clock[0] || 0, keys.length - 1);
    const [x, y, z, yaw] = keys[Math.floor(at)].map((value, k) => value + (keys[Math.ceil(at)][k] - value) * (at % 1));
    const [sin, cos] = [Math.sin(yaw), Math.cos(yaw)];
    const moved = ([across, up, ahead]: Box["from"]): Box["from"] => [
      cos * across + sin * ahead + x,
      up + y,
      cos * ahead - sin * across + z,
    ];
    return boxes.at(role, time + 1).map((box) => ({ ...box, from: moved(box.from), to: moved(box.to) }));
  });
}

/** The game's data as a flat list, in which a field within another is `launch.x`. Data with no fields has the name "". */
export function dataFields(data: GameData | undefined, name = ""): [name: string, value: GameData][] {
  if (data === undefined) return [];
  if (typeof data !== "object" || data === null || Array.isArray(data)) return [[name, data]];
  return Object.entries(data).flatMap(([key, value]) => dataFields(value, name ? `${name}.${key}` : key));
}

/** The different values that a field has in an attack's boxes, as one cell of a table. One number stays a number. */
export function fieldCell(values: readonly GameData[] = []): string | number {
  const texts = new Set(values.map(fieldText));
  return texts.size === 1 && typeof values[0] === "number" ? values[0] : [...texts].join(SEVERAL);
}

export function fieldText(value: GameData): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

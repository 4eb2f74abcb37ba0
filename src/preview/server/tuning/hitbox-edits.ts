import { isDeepStrictEqual } from "node:util";
import type { WrittenBox } from "../../../config/combat-settings.js";
import { dataIssues } from "../../../config/data-shapes.js";
import { isMap } from "../../../config/merging.js";
import type { Path } from "../../../config/yaml-edits.js";
import { type BoxData, boxesOfState, type GameData } from "../../../format/combat-data.js";
import { ACTIVE, covers, type FrameRange } from "../../../format/state-windows.js";
import type { Anchor, HitboxEdit, Point } from "../../../format/tuning.js";
import type { Editing } from "./editing.js";
import { outdated, Refusal } from "./refusal.js";

const ORIGIN: Point = [0, 0, 0];

export function anchorsOf(editing: Editing): Record<string, Anchor[]> {
  const states = [...editing.settings.combat.states].filter(([state]) => Object.hasOwn(editing.data.states, state));
  const anchorsIn = (state: string, boxes: readonly WrittenBox[]): Anchor[] =>
    boxes.flatMap(({ name, bone, offset = ORIGIN, during = ACTIVE }) =>
      bone === undefined ? [] : { name, bone, offset, ranges: editing.rangesOf(state, during) },
    );
  return Object.fromEntries(states.map(([state, { hitboxes }]) => [state, anchorsIn(state, hitboxes)]));
}

export function editHitbox(editing: Editing, edit: HitboxEdit): void {
  const { state, name, frame, offset, radius, during, data } = edit;
  const { hitboxes = [], frames = 0 } = boxesOfState(editing.data.boxes, state) ?? {};
  const runs = hitboxes.filter((run) => run.name === name).map((run) => ({ first: 1, last: frames, ...run }));
  const run = runs.find((each) => covers(each, frame));
  if (!run) throw outdated();
  const written = entryOn(editing, edit, frame);
  if (during && written && runs.some((other) => other !== run && entryOn(editing, edit, other.first) === written))
    throw new Refusal(
      `One setting turns ${name} on more than once in ${state}. Move its windows instead, or make it a list with an entry for each hit.`,
    );
  const isOnEmpty = written?.bone === undefined;
  if (offset && isOnEmpty)
    throw new Refusal(`The place of ${name} comes from the empty HIT_${name}. Move that in Blender.`);
  const path = (written?.path as Path | undefined) ?? takeOverEmpty(editing, edit, runs);

  if (offset) {
    const moved = (point: Point): number[] =>
      point.map((value, axis) => rounded(value + offset[axis] - (written?.offset ?? ORIGIN)[axis]));
    editing.set([...path, "offset"], offset);
    if (Array.isArray(written?.to)) editing.set([...path, "to"], moved(written.to));
  }
  if (radius !== undefined) {
    if (isOnEmpty && written?.radius === undefined)
      editing.overrides(`The size of ${name} comes from the empty HIT_${name} in Blender.`);
    editing.set([...path, "radius"], radius);
  }
  if (during) editing.set([...path, "during"], during);
  if (data !== undefined) {
    const [issue] = dataIssues(editing.project.dataShapes.hitbox, data, ["data"]);
    if (issue) throw new Refusal(`${issue.message} ${issue.fix}`);
    editing.set([...path, "data"], isOnEmpty ? overEmpty(editing, name, run, written?.data, data) : data);
  }
}

/** The entry in settings that holds on that frame. */
function entryOn(editing: Editing, { state, name }: HitboxEdit, frame: number): WrittenBox | undefined {
  const { hitboxes = [] } = editing.settings.combat.states.get(state) ?? {};
  return hitboxes.findLast(
    (box) =>
      box.name === name &&
      !box.off &&
      editing.rangesOf(state, box.during ?? ACTIVE).some((range) => covers(range, frame)),
  );
}

/** A hitbox in settings has the frames that it names, and not the empty's. So each run gets an entry with its frames. */
function takeOverEmpty(
  editing: Editing,
  { state, name, frame, during }: HitboxEdit,
  runs: readonly FrameRange[],
): Path {
  editing.overrides(
    `The frames of ${name} come from the empty HIT_${name} in Blender. Settings will give them in ${state}.`,
  );
  const path = [...editing.pathOf(state, "hitboxes"), name];
  const ranges = runs.map(({ first, last }) => ({ first, last }));
  const movesOneOfSeveral = during !== undefined && runs.length > 1;
  const isActive = !movesOneOfSeveral && isDeepStrictEqual(ranges, editing.rangesOf(state, ACTIVE));
  const entries = isActive ? [{}] : ranges.map(({ first, last }) => ({ during: [first, last] }));
  const before = [editing.written(path) ?? []].flat();
  const all = [...entries, ...before];
  editing.set(path, all.length === 1 ? all[0] : all);
  return all.length === 1 ? path : [...path, isActive ? 0 : ranges.findIndex((range) => covers(range, frame))];
}

/** The empty's custom properties lie under the settings' fields, so only the fields that differ are written. */
function overEmpty(
  editing: Editing,
  name: string,
  run: BoxData,
  written: GameData | undefined,
  data: GameData,
): GameData {
  if (!isMap(data) || !isMap(run.data)) return data;
  const [shown, own] = [run.data, isMap(written) ? written : {}];
  const isFromEmpty = (field: string): boolean => Object.hasOwn(shown, field) && !Object.hasOwn(own, field);
  const [gone] = Object.keys(shown).filter((field) => isFromEmpty(field) && !Object.hasOwn(data, field));
  if (gone) throw new Refusal(`The field ${gone} is a custom property of the empty HIT_${name}. Delete it in Blender.`);
  const fields = Object.entries(data).filter(
    ([field, value]) => !isFromEmpty(field) || !isDeepStrictEqual(shown[field], value),
  );
  for (const [field] of fields.filter(([each]) => isFromEmpty(each)))
    editing.overrides(`The field ${field} comes from a custom property of the empty HIT_${name} in Blender.`);
  return Object.fromEntries(fields) as GameData;
}

/** Sums of decimals end in noise. */
function rounded(metres: number): number {
  return Number(metres.toFixed(6));
}

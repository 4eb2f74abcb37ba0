/** Gathers a character's settings for combat, with the path to each, so that a later step can name its line. */

import type { BoxRole } from "../format/state-boxes.js";
import { windowData } from "../spec/schema.js";
import type { SettingsIssue, StateTable } from "../spec/state-table.js";
import type { CharacterFile } from "./character-schema.js";
import type { BoxSettings } from "./combat-schema.js";
import { type DataShapes, dataIssues } from "./data-shapes.js";

export interface WrittenBox extends BoxSettings {
  name: string;
  path: PropertyKey[];
}

export interface CombatSettings {
  /** The hurtboxes of every state. */
  hurtboxes: WrittenBox[];
  /** By the state's name in the data file. */
  states: ReadonlyMap<string, Record<BoxRole, WrittenBox[]>>;
}

export function combatSettings(own: CharacterFile, table: StateTable): CombatSettings {
  const states = [...table.values()].map(({ name, paths = [] }) => {
    const written = (role: BoxRole): WrittenBox[] =>
      paths.flatMap(([section, state]) => listed(own[section]?.[state][role], [section, state, role]));
    return [name, { hitboxes: written("hitboxes"), hurtboxes: written("hurtboxes") }] as const;
  });
  return { hurtboxes: listed(own.hurtboxes, ["hurtboxes"]), states: new Map(states) };
}

function listed(boxes: Record<string, BoxSettings | BoxSettings[] | "off"> = {}, at: PropertyKey[]): WrittenBox[] {
  return Object.entries(boxes).flatMap(([name, box]) =>
    Array.isArray(box)
      ? box.map((each, index) => ({ ...each, name, path: [...at, name, index] }))
      : { ...(box === "off" ? { off: true } : box), name, path: [...at, name] },
  );
}

export function allWrittenBoxes({ hurtboxes, states }: CombatSettings): WrittenBox[] {
  return [...hurtboxes, ...[...states.values()].flatMap((own) => [...own.hitboxes, ...own.hurtboxes])];
}

/** A box's data may be completed by an empty in Blender, so it is checked once the sources are read. */
export function stateDataIssues(table: StateTable, shapes: DataShapes): SettingsIssue[] {
  return [...table.values()].flatMap(({ name, spec, own, paths }) => {
    const pathOf = (key: "data" | "windows") => [...((key in own && paths?.at(-1)) || ["spec", "states", name]), key];
    const { data, windows = [] } = { ...spec, ...own };
    return [
      ...(data === undefined ? [] : dataIssues(shapes.state, data, pathOf("data"))),
      ...windows
        .map(windowData)
        .flatMap((each, index) =>
          each === undefined ? [] : dataIssues(shapes.window, each, [...pathOf("windows"), index, "data"]),
        ),
    ];
  });
}

/** The lines of `inspect` about attacks, boxes and cancels. */

import { list } from "../diagnostics/wording.js";
import { attackFigures, boxRuns, dataFields, fieldText } from "../format/attack-figures.js";
import type { CharacterData, StateData } from "../format/character-data.js";
import type { GameData } from "../format/combat-data.js";
import { playableStates } from "../format/timing.js";
import { framesText } from "../spec/frame-ranges.js";
import { tableText } from "./text.js";

export function dataText(data: GameData | undefined): string {
  return dataFields(data)
    .map(([name, value]) => `${name} ${fieldText(value)}`.trim())
    .join(", ");
}

/** A row for each state that has a hitbox, with a column for each field of the hitboxes' data. */
export function attacksText(data: CharacterData): string[] {
  const attacks = playableStates(data).flatMap(([name]) => {
    const fields = boxRuns(data, name, "hitboxes").flatMap((run) => dataFields(run.data));
    const figures = attackFigures(data, name);
    return figures?.reach === undefined ? [] : { name, ...figures, reach: figures.reach, fields };
  });
  const columns = [...new Set(attacks.flatMap(({ fields }) => fields.map(([field]) => field)))];
  const rows = attacks.map(({ name, startup, active, recovery = "", reach, fields }) => [
    name,
    ...[startup, active, recovery].map(String),
    `${reach.toFixed(2)} m`,
    ...columns.map((column) =>
      [...new Set(fields.flatMap(([field, value]) => (field === column ? fieldText(value) : [])))].join(" / "),
    ),
  ]);
  const heading = ["Attack", "Startup", "Active", "Recovery", "Reach", ...columns.map((column) => column || "Data")];
  return rows.length > 0 ? [tableText([heading, ...rows])] : [];
}

export function combatFacts(data: CharacterData, name: string, state: StateData): [label: string, text: string][] {
  const { startup, active, recovery, reach } = attackFigures(data, name) ?? {};
  const figures = Object.entries({
    startup,
    active,
    recovery,
    reach: reach === undefined ? reach : `${reach.toFixed(2)} m`,
  });
  const hitboxes = boxRuns(data, name, "hitboxes").map((run) =>
    [
      `${run.name} on ${framesText(run)}`,
      `radius ${run.radius} m`,
      run.group && `group ${run.group}`,
      dataText(run.data),
    ]
      .filter(Boolean)
      .join(", "),
  );
  const hurtboxes = new Map<string, string[]>();
  for (const run of boxRuns(data, name, "hurtboxes"))
    hurtboxes.set(framesText(run), [...(hurtboxes.get(framesText(run)) ?? []), run.name]);
  const cancels = (state.cancels ?? []).map(
    (cancel) =>
      `on ${framesText(cancel)} into ${list(cancel.into, 12, "or")}${cancel.when ? `, when ${cancel.when}` : ""}`,
  );
  return [
    ["Frame data", figures.flatMap(([label, value]) => (value === undefined ? [] : `${label} ${value}`)).join(", ")],
    ["Data", dataText(state.data)],
    ...hitboxes.map((text): [string, string] => ["Hitbox", text]),
    ...[...hurtboxes].map(([frames, names]): [string, string] => ["Hurtboxes", `${list(names)} on ${frames}`]),
    ...cancels.map((text): [string, string] => ["Cancel", text]),
  ];
}

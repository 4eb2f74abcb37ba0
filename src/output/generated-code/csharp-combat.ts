/** The C# for a project that declares the shape of its data: a class for each shape, and each state's values. */

import { DATA_HOLDERS, type DataShape, type DataShapes, type Field, fieldsOf } from "../../config/data-shapes.js";
import type { CharacterData } from "../../format/character-data.js";
import { type BoxData, boxesOfState, type GameData } from "../../format/combat-data.js";
import { playableStates } from "../../format/timing.js";
import { block, identifiersOf, stringOf } from "./csharp-names.js";

const PLAIN_TYPES = { number: "double", integer: "int", string: "string", boolean: "bool" };
const LIST = "global::System.Collections.ObjectModel.ReadOnlyCollection";
const AS_LIST = "global::System.Array.AsReadOnly";
const CLASSES = { state: "StateFields", window: "WindowFields", hitbox: "HitboxFields", hurtbox: "HurtboxFields" };

export const COMBAT_MEMBER = "Combat";
export const COMBAT_TYPES = ["CombatData", "HitboxData", "HurtboxData", "CancelData", ...Object.values(CLASSES)];

export function combatClasses(shapes: DataShapes): string[] {
  const box = (type: string, fields: string) =>
    record(type, [
      ["string", "Name"],
      ["int", "First"],
      ["int", "Last"],
      ["string", "Group"],
      [fields, "Data"],
    ]);
  return [
    ...DATA_HOLDERS.flatMap((holder) => shapeClass(CLASSES[holder], shapes[holder] ?? {})),
    ...box("HitboxData", CLASSES.hitbox),
    ...box("HurtboxData", CLASSES.hurtbox),
    ...record("CancelData", [
      ["int", "First"],
      ["int", "Last"],
      [`${LIST}<string>`, "Into"],
      ["string", "When"],
    ]),
    "/// <summary>Windows has the data of each of the state's windows, in order. Data that is not set is null.</summary>",
    ...record("CombatData", [
      [CLASSES.state, "Data"],
      [`${LIST}<${CLASSES.window}>`, "Windows"],
      [`${LIST}<HitboxData>`, "Hitboxes"],
      [`${LIST}<HurtboxData>`, "Hurtboxes"],
      [`${LIST}<CancelData>`, "Cancels"],
    ]),
  ];
}

/** Each state has a class of its own, so its values are made once, when they are first used. */
export function combatMembers(data: CharacterData, shapes: DataShapes): string[] {
  const states = playableStates(data).map(([name, state], index) => {
    const boxes = boxesOfState(data.boxes, name);
    const boxList = (type: string, holder: "hitbox" | "hurtbox", runs: readonly BoxData[] = []): string =>
      listOf(
        type,
        runs.map(
          ({ name: own, first = 1, last = boxes?.frames, group, data: fields }) =>
            `new ${type}(${[stringOf(own), first, last, stringOf(group), shapeValue(CLASSES[holder], shapes[holder], fields)].join(", ")})`,
        ),
      );
    const cancels = (state.cancels ?? []).map(
      ({ first, last, into, when }) =>
        `new CancelData(${first}, ${last}, ${listOf("string", into.map(stringOf))}, ${stringOf(when)})`,
    );
    const members = [
      shapeValue(CLASSES.state, shapes.state, state.data),
      listOf(
        CLASSES.window,
        (state.windows ?? []).map((window) => shapeValue(CLASSES.window, shapes.window, window.data)),
      ),
      boxList("HitboxData", "hitbox", boxes?.hitboxes),
      boxList("HurtboxData", "hurtbox", shapes.hurtbox && boxes?.hurtboxes),
      listOf("CancelData", cancels),
    ];
    return {
      choice: `case ${stringOf(name)}: return _Combat${index}.Value;`,
      holder: `static class _Combat${index} { internal static readonly CombatData Value = new CombatData(${members.join(", ")}); }`,
    };
  });
  return [
    "",
    "/// <summary>Null if no state or clip has the name.</summary>",
    ...block(
      `public static CombatData ${COMBAT_MEMBER}(string state)`,
      block("switch (state)", [...states.map(({ choice }) => choice), "default: return null;"]),
    ),
    ...states.map(({ holder }) => holder),
  ];
}

function record(type: string, members: [type: string, name: string][], nested: string[] = []): string[] {
  const parameters = members.map(([own], at) => `${own} _${at}`).join(", ");
  return [
    ...block(`public sealed class ${type}`, [
      ...members.map(([own, name]) => `public readonly ${own} ${name};`),
      `internal ${type}(${parameters}) { ${members.map(([, name], at) => `${name} = _${at}; `).join("")}}`,
      ...nested,
    ]),
    "",
  ];
}

/** A field's own class is nested, and is named by the field's place, so that it cannot clash with a field's name. */
function shapeClass(type: string, shape: DataShape): string[] {
  const fields = fieldsOf(shape);
  const names = identifiersOf(
    fields.map(({ name }) => name),
    [type],
  );
  const members = fields.map((field, at): [string, string] => [
    typeOf(field, nestedName(type, at)),
    names.get(field.name) ?? "",
  ]);
  const nested = fields.flatMap((field, at) =>
    field.kind === "shape" ? shapeClass(nestedName(type, at), field.shape) : [],
  );
  return record(type, members, nested);
}

function nestedName(outer: string, at: number): string {
  return `_${outer.split(".").at(-1)?.replace(/^_/, "")}_${at}`;
}

function typeOf(field: Field, nested: string): string {
  if (field.kind !== "plain") return field.kind === "shape" ? nested : "string";
  const type = PLAIN_TYPES[field.type];
  return field.isList ? `${LIST}<${type}>` : field.isOptional && type !== "string" ? `${type}?` : type;
}

/** A character that failed to build keeps data of an earlier shape, so a value that does not fit gives the default. */
function shapeValue(type: string, shape: DataShape | undefined, data: GameData | undefined): string {
  if (!shape || typeof data !== "object" || data === null || Array.isArray(data)) return "null";
  const values = fieldsOf(shape).map((field, at) => {
    const value = Object.hasOwn(data, field.name) ? data[field.name] : undefined;
    if (field.kind === "shape") return shapeValue(`${type}.${nestedName(type, at)}`, field.shape, value);
    const plain = field.kind === "choice" ? "string" : field.type;
    if (field.kind === "plain" && field.isList)
      return Array.isArray(value)
        ? listOf(
            PLAIN_TYPES[plain],
            value.map((item) => plainValue(plain, item)),
          )
        : "null";
    return field.isOptional && value === undefined ? "null" : plainValue(plain, value);
  });
  return `new ${type}(${values.join(", ")})`;
}

function plainValue(type: keyof typeof PLAIN_TYPES, value: GameData | undefined): string {
  if (type === "string") return stringOf(typeof value === "string" ? value : null);
  if (type === "boolean") return String(value === true);
  const number = typeof value === "number" ? value : 0;
  return type === "integer" ? String(Math.round(number) | 0) : `${number}d`;
}

function listOf(type: string, items: readonly string[]): string {
  return `${AS_LIST}(new ${type}[] { ${items.join(", ")} })`;
}

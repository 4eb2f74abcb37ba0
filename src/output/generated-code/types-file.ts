import { DATA_HOLDERS, type DataShape, type DataShapes, type Field, fieldsOf } from "../../config/data-shapes.js";
import { compareText } from "../../diagnostics/wording.js";
import type { CharacterData } from "../../format/character-data.js";
import type { Language } from "./generated-file.js";

/** A TypeScript type of each character's names, and of the game's data if the project declares its shape. */
export function typescriptOf(shapes?: DataShapes): Language {
  const holders = DATA_HOLDERS.flatMap((holder) =>
    shapes?.[holder] ? `  ${holder}: ${shapeType(shapes[holder])};\n` : [],
  );
  const [declaration, member] = shapes
    ? [`\nexport type GameData = {\n${holders.join("")}};\n`, "    data: GameData;\n"]
    : ["", ""];
  return {
    setting: "types",
    part: (data) => `{\n${namesOf(data)}${member}  }`,
    whole(parts) {
      const members = [...parts].map(([id, type]) => `  ${literal(id)}: ${type};\n`);
      return `${declaration}\nexport type Characters = {\n${members.join("")}};\n`;
    },
  };
}

function shapeType(shape: DataShape): string {
  const typeOf = (field: Field): string => {
    if (field.kind === "plain") return field.type.replace("integer", "number") + (field.isList ? "[]" : "");
    return field.kind === "choice" ? field.choices.map(literal).join(" | ") : shapeType(field.shape);
  };
  const fields = fieldsOf(shape).map(
    (field) => `${literal(field.name)}${field.isOptional ? "?" : ""}: ${typeOf(field)}`,
  );
  return `{ ${fields.join("; ")} }`;
}

function namesOf({ states, clips, masks = {}, sockets = {}, controller, costumes, palettes }: CharacterData): string {
  const names = {
    states: Object.keys(states),
    clips: Object.keys(clips),
    events: Object.values(clips).flatMap(({ events }) => events.map(({ name }) => name)),
    masks: Object.keys(masks),
    sockets: Object.keys(sockets),
    parameters: controller?.parameters.map(({ name }) => name) ?? [],
    layers: controller?.layers.map(({ name }) => name) ?? [],
    ...(costumes && { costumes: Object.keys(costumes) }),
    ...(palettes && { palettes }),
  };
  const lines = Object.entries(names).map(
    ([kind, all]) => `    ${kind}: ${[...new Set(all)].sort(compareText).map(literal).join(" | ") || "never"};\n`,
  );
  return lines.join("");
}

/** JSON does not escape the Unicode line and paragraph separators, and a compiler may end a line at either. */
function literal(name: string): string {
  return JSON.stringify(name).replace(/[\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
}

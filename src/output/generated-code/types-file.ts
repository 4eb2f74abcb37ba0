import { compareText } from "../../diagnostics/wording.js";
import type { CharacterData } from "../../format/character-data.js";
import type { Language } from "./generated-file.js";

/** A TypeScript type of each character's names. */
export const TYPESCRIPT: Language = {
  setting: "types",
  part: typeOf,
  whole(parts) {
    const members = [...parts].map(([id, type]) => `  ${literal(id)}: ${type};\n`);
    return `\nexport type Characters = {\n${members.join("")}};\n`;
  },
};

function typeOf({ states, clips, masks = {}, sockets = {}, controller }: CharacterData): string {
  const names = {
    states: Object.keys(states),
    clips: Object.keys(clips),
    events: Object.values(clips).flatMap(({ events }) => events.map(({ name }) => name)),
    masks: Object.keys(masks),
    sockets: Object.keys(sockets),
    parameters: controller?.parameters.map(({ name }) => name) ?? [],
    layers: controller?.layers.map(({ name }) => name) ?? [],
  };
  const lines = Object.entries(names).map(
    ([kind, all]) => `    ${kind}: ${[...new Set(all)].sort(compareText).map(literal).join(" | ") || "never"};\n`,
  );
  return `{\n${lines.join("")}  }`;
}

/** JSON does not escape the Unicode line and paragraph separators, and a compiler may end a line at either. */
function literal(name: string): string {
  return JSON.stringify(name).replace(/[\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
}

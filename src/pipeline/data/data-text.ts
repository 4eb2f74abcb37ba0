import type { CharacterData } from "../../format/character-data.js";

/** Writes one joint, clip or state on each line. The file stays small, and a change shows as one line in a diff. */
export function dataText(data: CharacterData): string {
  const section = (value: unknown): string => {
    if (typeof value !== "object" || value === null) return JSON.stringify(value);
    const [open, close] = Array.isArray(value) ? "[]" : "{}";
    const lines = definedEntries(value).map(
      ([key, item]) => `    ${Array.isArray(value) ? "" : `${JSON.stringify(key)}: `}${JSON.stringify(item)}`,
    );
    return lines.length > 0 ? `${open}\n${lines.join(",\n")}\n  ${close}` : open + close;
  };
  const sections = definedEntries(data).map(([key, value]) => `  "${key}": ${section(value)}`);
  return `{\n${sections.join(",\n")}\n}\n`;
}

/** JSON has no `undefined`. */
function definedEntries(value: object): [string, unknown][] {
  return Object.entries(value).filter(([, item]) => item !== undefined);
}

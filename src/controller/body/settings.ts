import type { BodyData } from "../../format/body-data.js";
import type { Character } from "../../runtime/character.js";
import { RuntimeError, unknownName } from "../../runtime/errors.js";

export function settingsOf<Part extends keyof BodyData>(character: Character, part: Part): NonNullable<BodyData[Part]> {
  return character.data.controller?.body[part] ?? lacks(character.id, part);
}

export function lacks(id: string, part: keyof BodyData): never {
  throw new RuntimeError("unknown-name", `${id}'s controller has no ${part}. Add that to its settings.`);
}

/** The index of a reach or a connection in its list. */
export function indexOf(
  id: string,
  parts: readonly { name: string }[] | undefined,
  kind: string,
  name: string,
): number {
  for (let k = 0; parts && k < parts.length; k++) if (parts[k].name === name) return k;
  throw unknownName(id, kind, name, parts?.map((part) => part.name) ?? []);
}

import { inspectCharacters } from "../commands/inspect.js";
import { failure } from "../diagnostics/failure.js";
import { suggest } from "../diagnostics/wording.js";
import type { CharacterData } from "../format/character-data.js";
import { nameKey } from "../spec/name-key.js";
import { frameDataCsv } from "./frame-data-csv.js";
import { characterText, rosterText, stateText } from "./inspect-text.js";
import type { Flags } from "./options.js";
import { printFindingsAside } from "./text.js";

/** Returns the exit status. */
export async function inspect(
  character: string | undefined,
  state: string | undefined,
  { csv, ...flags }: Flags & { csv?: boolean },
): Promise<number> {
  const { characters, diagnostics, status } = await inspectCharacters(flags, character);
  printFindingsAside(diagnostics);
  const name = state !== undefined && characters.length > 0 ? nameIn(characters[0].data, state) : undefined;
  if (csv) {
    const only = (data: CharacterData): CharacterData => ({
      ...data,
      states: Object.fromEntries(Object.entries(data.states).filter(([other]) => name === undefined || other === name)),
    });
    process.stdout.write(frameDataCsv(characters.map(({ data }) => only(data))));
  } else if (characters.length > 0) {
    console.log(
      character === undefined
        ? rosterText(characters)
        : name === undefined
          ? characterText(characters[0])
          : stateText(characters[0], name),
    );
  }
  return status;
}

function nameIn({ id, states, clips }: CharacterData, typed: string): string {
  const names = [...Object.keys(states), ...Object.keys(clips)];
  const name =
    names.find((other) => other === typed) ?? names.find((other) => nameKey(other, {}) === nameKey(typed, {}));
  if (name !== undefined) return name;
  throw failure("usage", "unknown-name", `${id} has no state or clip "${typed}".`, suggest(typed, names));
}

import { Document, isMap, visit } from "yaml";
import { proposeHurtboxes } from "../commands/propose-hurtboxes.js";
import { ClipwrightError, EXIT_STATUS } from "../diagnostics/failure.js";
import type { Flags } from "./options.js";
import { printFindingsAside } from "./text.js";

/** Prints YAML for character.yaml, and returns the exit status. Nothing else goes to the output, which may be that file. */
export async function hurtboxes(character: string, flags: Flags): Promise<number> {
  const {
    hurtboxes: proposed,
    diagnostics,
    status,
  } = await proposeHurtboxes(flags, character).catch((thrown) => {
    if (!(thrown instanceof ClipwrightError)) throw thrown;
    return { hurtboxes: [], diagnostics: thrown.diagnostics, status: EXIT_STATUS[thrown.fault] };
  });
  printFindingsAside(diagnostics);
  if (proposed.length === 0) return status;
  const document = new Document(
    { hurtboxes: new Map(proposed.map((box) => [box.bone, box])) },
    { aliasDuplicateObjects: false },
  );
  visit(document, {
    Pair(_, { value }) {
      if (isMap(value) && value.has("radius")) value.flow = true;
    },
  });
  process.stdout.write(document.toString({ lineWidth: 0 }));
  return status;
}

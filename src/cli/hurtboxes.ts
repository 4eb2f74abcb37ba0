import { Document, isMap, visit } from "yaml";
import { proposeHurtboxes } from "../commands/propose-hurtboxes.js";
import type { Flags } from "./options.js";
import { printFindingsAside } from "./text.js";

/** Prints YAML for character.yaml, and returns the exit status. */
export async function hurtboxes(character: string, flags: Flags): Promise<number> {
  const { hurtboxes: proposed, diagnostics, status } = await proposeHurtboxes(flags, character);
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

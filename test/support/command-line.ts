import { join } from "node:path";
import { execa } from "execa";
import { REPO } from "./blender.js";
import { CLI } from "./cli.js";

export interface CommandInput {
  choices: string[];
  /** The value that the parser fills in, or else what the help says. */
  default?: unknown;
  required: boolean;
  variadic: boolean;
}

export interface CommandDefinition {
  /** Empty for `clipwright` itself. */
  name: string;
  arguments: CommandInput[];
  flags: (CommandInput & { name: string; short?: string; value: string })[];
}

/** The commands of the compiled program. */
export async function commandDefinitions(): Promise<CommandDefinition[]> {
  const { stdout } = await execa(process.execPath, [join(REPO, "test/support/print-commands.mjs"), CLI]);
  return JSON.parse(stdout);
}

import { readFileSync } from "node:fs";
import * as z from "zod";
import type { KnownFinding } from "../checks/levels.js";
import { failure, messageOf } from "../diagnostics/failure.js";
import { compareText } from "../diagnostics/wording.js";
import { existsEvenIfBroken } from "./paths.js";
import { validate } from "./schema-issues.js";

const BASELINE_VERSION = 1;

const baselineSchema = z.looseObject({
  formatVersion: z.literal(BASELINE_VERSION),
  characters: z.record(
    z.string(),
    z.array(z.object({ code: z.string(), clip: z.string().optional(), file: z.string().optional() })),
  ),
});

/** The findings that each character is known to have, which `--strict` does not fail on. */
export type Baseline = ReadonlyMap<string, readonly KnownFinding[]>;

/** `file` is the name to show in messages. If the file does not exist, the baseline is empty. */
export function readBaseline(path: string, file: string): Baseline {
  if (!existsEvenIfBroken(path)) return new Map();
  const refuse = (cause: string): Error =>
    failure(
      "usage",
      "bad-baseline",
      `The baseline cannot be read: ${cause}`,
      'Mend it, or delete it and run "clipwright check --update-baseline".',
      { file },
    );
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (thrown) {
    throw refuse(`${messageOf(thrown)}.`);
  }
  const { value, issues } = validate(baselineSchema, json);
  if (!value) throw refuse(issues[0].message);
  return new Map(Object.entries(value.characters));
}

/** Writes one finding per line, in a fixed order, so that the file is easy to merge and review. */
export function baselineText(baseline: Baseline): string {
  const characters = [...baseline]
    .filter(([, findings]) => findings.length > 0)
    .sort(([a], [b]) => compareText(a, b))
    .map(([id, findings]) => {
      const lines = findings.map((finding) => `      ${JSON.stringify(finding)}`).sort(compareText);
      return `    ${JSON.stringify(id)}: [\n${lines.join(",\n")}\n    ]`;
    });
  return `{\n  "formatVersion": ${BASELINE_VERSION},\n  "characters": {\n${characters.join(",\n")}\n  }\n}\n`;
}

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { CHECK_CODES } from "../../src/checks/registry/all-checks.js";
import type { Diagnostic } from "../../src/index.js";
import { inBlender, REPO } from "./blender.js";
import { type Run, writeFiles } from "./cli.js";

const BRAWLER = join(REPO, "characters/brawler");

/** In a copy, Blender's frame is the game's plus this. */
export const FRAMES_LATER = 100;
export const BRAWLER_VALUES = parse(readFileSync(join(BRAWLER, "character.yaml"), "utf8")).values;

export interface Copy {
  /** The actions that it keeps. */
  clips: string[];
  /** Lines of Python, with everything of `faults.py` imported. */
  edits?: string[];
  settings?: object;
}

/** Writes edited copies of the brawler as the characters of a project. */
export async function copyBrawler(root: string, copies: Record<string, Copy>): Promise<void> {
  const lines = Object.entries(copies).flatMap(([id, { clips, edits = [], settings }]) => {
    writeFiles(root, { [`characters/${id}/character.yaml`]: stringify({ values: BRAWLER_VALUES, ...settings }) });
    return [
      `load(${JSON.stringify(join(BRAWLER, "brawler.blend"))})`,
      ...edits,
      `keep_only(${JSON.stringify(clips)}, ${FRAMES_LATER})`,
      `save("characters/${id}/${id}.blend")`,
    ];
  });
  await inBlender(root, ["from faults import *", ...lines].join("\n"));
}

/** What the checks found, without the build's own findings. It throws if the character did not get that far. */
export function checkFindings(result: Run, id: string): Diagnostic[] {
  const findings = result.findings(id);
  if (findings.some(({ severity }) => severity === "error") || !result.of("checked").some((it) => it.character === id))
    throw new Error(`${id} was not checked:\n${JSON.stringify(result.findings(), null, 1)}`);
  return findings.filter(({ code }) => CHECK_CODES.includes(code));
}

import { accessSync, closeSync, constants, lstatSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { systemCode } from "../../diagnostics/failure.js";

/** Returns a text that changes when a blocked file is moved, changed or unlocked. Nothing is written to the file. */
export function writeAccessTo(path: string): string {
  const probes = [
    () => lstatSync(path).ctimeMs,
    // On Windows, a program that closes a file changes nothing else about it.
    () => closeSync(openSync(path, "r+")),
    () => accessSync(dirname(path), constants.W_OK),
  ];
  return probes.map(outcomeOf).join(" ");
}

function outcomeOf(probe: () => unknown): unknown {
  try {
    return probe();
  } catch (thrown) {
    return systemCode(thrown);
  }
}
